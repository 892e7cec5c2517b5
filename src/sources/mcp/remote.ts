import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { type HeaderValues, REPLY_LIMIT } from "../connection.ts";
import { limited } from "../http.ts";

const FAREWELL = 500;

/** Streamable HTTP with a limit on replies. When a reply breaks off it closes, so that no call waits in vain. */
export class RemoteTransport extends StreamableHTTPClientTransport {
  /** Why it ended, if it has. */
  failure: Error | undefined;

  constructor(url: URL, headers: HeaderValues) {
    super(url, {
      requestInit: { headers: { ...headers } },
      redirectPolicy: "same-origin",
      fetch: async (target, init) =>
        limited(await fetch(target, init), REPLY_LIMIT, (error) => {
          const wasDropped = error === undefined || init?.signal?.aborted;
          if (init?.method !== "POST" || wasDropped) return;
          this.failure ??= error;
          void super.close();
        }),
    });
  }

  override async close(): Promise<void> {
    const timer = setTimeout(() => super.close(), FAREWELL);
    if (!this.failure) await this.terminateSession().catch(() => {});
    clearTimeout(timer);
    await super.close();
  }
}
