import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import type { Hono } from "hono";
import { codeOf, messageOf, visible } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { type Site, siteCheck } from "./origin.ts";

/** `context.env.incoming` is Node's own request. */
export type NodeEnv = { Bindings: HttpBindings };

export interface App extends Pick<Hono<NodeEnv>, "fetch"> {
  /** Gets each request before `fetch` does, and says whether it has taken it. */
  shortcut?(request: IncomingMessage, response: ServerResponse): boolean;
}

export interface Address extends Site {
  /** 0 takes any free port. */
  readonly port: number;
}

interface Listening {
  readonly url: string;
  /** Takes no more connections, and waits for the requests under way. What is left after `grace` ms is cut off. */
  drain(grace?: number): Promise<void>;
}

const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 2000,
  // Longer than the minute for which load balancers commonly reuse a connection.
  keepAliveTimeout: 65_000,
};
const MAX_CONNECTIONS = 10_000;

/** Serves an app. Requests with a foreign `Host` or `Origin` never reach it. */
export async function listen(app: App, address: Address): Promise<Listening> {
  const refusalFor = siteCheck(address);
  const handle = getRequestListener(app.fetch);
  const server = createServer(TIMEOUTS, (request, response) => {
    if (!server.listening) response.setHeader("connection", "close");
    const refusal = refusalFor(request.headers);
    if (refusal !== undefined) refusal.send(response);
    else if (!app.shortcut?.(request, response)) void handle(request, response);
  });
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(address.port, address.host), "listening");
  } catch (error) {
    const isTaken = codeOf(error) === "EADDRINUSE";
    const cause = isTaken ? "the port is in use. Choose another with --port." : messageOf(error);
    throw new UserError(visible(`Cannot listen on ${address.host}:${address.port}: ${cause}`));
  }
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    async drain(grace = 20_000) {
      const sweeper = setInterval(() => server.closeIdleConnections(), 100);
      const deadline = setTimeout(() => server.closeAllConnections(), grace);
      await once(server.close(), "close");
      clearInterval(sweeper);
      clearTimeout(deadline);
    },
  };
}
