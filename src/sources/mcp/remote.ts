import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { type HeaderValues, REPLY_LIMIT } from "../connection.ts";
import { limited } from "../http.ts";

const FAREWELL = 500;

type Send = StreamableHTTPClientTransport["send"];

export class BrokenOff extends Error {}

/** Streamable HTTP with a limit on replies, on which no call waits for a reply that cannot come. */
export class RemoteTransport extends StreamableHTTPClientTransport {
  /** Why it ended, if it has. */
  failure: Error | undefined;

  constructor(url: URL, headers: HeaderValues) {
    super(url, {
      requestInit: { headers: { ...headers } },
      redirectPolicy: "same-origin",
      fetch: async (target, init) =>
        limited(await fetch(target, init), REPLY_LIMIT, (error) => {
          if (init?.method !== "POST") return;
          this.failure ??= error;
          void super.close();
        }),
    });
  }

  /** When a request's stream ends without its reply, and cannot be resumed, the SDK's client goes on waiting. */
  override send(...[message, options]: Parameters<Send>): Promise<void> {
    if (!("method" in message && message.method.startsWith("tools/"))) return super.send(message, options);
    return new Promise((_, reject) => {
      // A reply that did come has settled the request by then.
      const onRequestStreamEnd = () => setImmediate(reject, new BrokenOff("it closed the connection before its reply"));
      super.send(message, { ...options, onRequestStreamEnd }).catch(reject);
    });
  }

  override async close(): Promise<void> {
    const timer = setTimeout(() => super.close(), FAREWELL);
    if (!this.failure) await this.terminateSession().catch(() => {});
    clearTimeout(timer);
    await super.close();
  }
}
