// Real local servers for sources to talk to.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ROOT } from "../support/cli.ts";

export interface Seen {
  method: string;
  url: string;
  headers: IncomingMessage["headers"];
  body: string;
}

/** Listens on a free loopback port until the test ends. What `answer` returns is sent as JSON. */
export async function httpServer(answer: (request: Seen, response: ServerResponse) => unknown) {
  const seen: Seen[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = "", url = "", headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    seen.push(request);
    const value = await answer(request, response);
    if (value === undefined || value === response) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(value));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, seen, stop };
}

/** One of the protocol's reference servers, as a source. */
export function official(name: "filesystem" | "memory" | "everything", ...args: string[]) {
  const script = join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  return { command: process.execPath, args: [script, ...args] };
}

/** A small server that misbehaves on request. It keeps its files in the policy's folder. */
export function unruly(...args: string[]) {
  return { command: process.execPath, args: [join(ROOT, "test/sources/unruly-server.mjs"), ...args] };
}
