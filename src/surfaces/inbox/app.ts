import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { NodeEnv } from "../http/listen.ts";
import { errorResponder } from "../http/refusal.ts";
import { type InboxParts, inboxApi } from "./api.ts";
import icon from "./page/icon.svg?raw";
import html from "./page/index.html?raw";
import script from "./page/main.ts?browser";
import style from "./page/style.css?raw";

const FILES = [
  ["/", "text/html", html],
  ["/inbox.js", "text/javascript", script],
  ["/inbox.css", "text/css", style],
  ["/icon.svg", "image/svg+xml", icon],
] as const;

const SELF = ["'self'"];
const NONE = ["'none'"];

/** The approvers' page, which is the same for everyone and holds no data, and the API behind it. */
export function inboxApp(parts: InboxParts, warn: (line: string) => void): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>().onError(errorResponder(warn));
  app.use(
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: NONE,
        scriptSrc: SELF,
        styleSrc: SELF,
        imgSrc: SELF,
        connectSrc: SELF,
        baseUri: NONE,
        formAction: NONE,
        frameAncestors: NONE,
        // With no policy allowed, the browser refuses every way of turning a string into markup.
        requireTrustedTypesFor: ["'script'"],
        trustedTypes: NONE,
      },
      xFrameOptions: "DENY",
      referrerPolicy: "same-origin",
      // That is for whoever ends TLS to decide, since it binds the whole host name.
      strictTransportSecurity: false,
    }),
    (context, next) => {
      context.header("cache-control", "no-store");
      return next();
    },
  );
  for (const [path, type, text] of FILES) {
    app.get(path, (context) => context.body(text, 200, { "content-type": `${type}; charset=utf-8` }));
  }
  return app.route("/api", inboxApi(parts));
}
