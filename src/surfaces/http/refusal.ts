import type { ServerResponse } from "node:http";
import type { Context } from "hono";
import { messageOf, visible } from "../../core/text.ts";

/** A request that gets an HTTP error instead of an answer. Throw it from a route. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }

  get body(): string {
    return `${JSON.stringify({ error: this.code, message: this.message })}\n`;
  }

  send(response: ServerResponse): void {
    response.writeHead(this.status, { "content-type": "application/json", ...this.headers }).end(this.body);
  }

  response(): Response {
    const headers = { "content-type": "application/json", ...this.headers };
    return new Response(this.body, { status: this.status, headers });
  }
}

/** The cause of an unexpected error goes to the operator only. `route` is its method and path. */
export function refusalOf(error: unknown, route: string, warn: (line: string) => void): HttpRefusal {
  if (error instanceof HttpRefusal) return error;
  warn(visible(`${route} failed: ${messageOf(error)}`));
  return new HttpRefusal(500, "internal_error", "The request failed. The server's log says why.");
}

/** For `app.onError`. */
export function errorResponder(warn: (line: string) => void): (error: Error, context: Context) => Response {
  return (error, { req }) => refusalOf(error, `${req.method} ${req.path}`, warn).response();
}
