import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { quote } from "../../core/text.ts";
import { HttpRefusal } from "./refusal.ts";

export interface Site {
  /** The address to listen on. */
  readonly host: string;
  /** More names that a `Host` header may hold, without ports. */
  readonly allowHost?: readonly string[] | undefined;
  /** Origins of other sites whose pages may send requests. */
  readonly allowOrigin?: readonly string[] | undefined;
}

const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/;

/**
 * Keeps out other sites' pages, which reach a local server either openly or by pointing a name of theirs at it.
 * An IP address in `Host` is no such name, so it is always accepted.
 */
export function siteCheck(site: Site): (headers: IncomingHttpHeaders) => HttpRefusal | undefined {
  const names = new Set(["localhost", site.host, ...(site.allowHost ?? [])].map((name) => name.toLowerCase()));
  let lastAccepted: string | undefined;
  return ({ host = "", origin }) => {
    if (host !== lastAccepted) {
      const [, address, name = address ?? ""] = HOST.exec(host.toLowerCase()) ?? [];
      if (!names.has(name) && isIP(name) === 0) {
        return new HttpRefusal(403, "forbidden_host", `The host ${quote(host)} is not served. See --allow-host.`);
      }
      lastAccepted = host;
    }
    if (origin === undefined || site.allowOrigin?.includes(origin)) return undefined;
    if (origin === `http://${host}` || origin === `https://${host}`) return undefined;
    return new HttpRefusal(403, "forbidden_origin", `The origin ${quote(origin)} is not allowed. See --allow-origin.`);
  };
}
