import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { shorten } from "../core/text.ts";
import { readTextFile } from "../policy/text-file.ts";
import { type HeaderValues, NotSent, REPLY_LIMIT, type Reply, tooLarge } from "./connection.ts";
import { dataReply, errorReply, parseIfJson, textReply } from "./reply.ts";

export const DOCUMENT_LIMIT = 64 * 1024 * 1024;
const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface HttpRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: HeaderValues;
  readonly body?: string | FormData | undefined;
  readonly signal: AbortSignal;
}

export function httpUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (!url || !/^https?:$/.test(url.protocol)) throw new NotSent("its address is not an http or https URL");
  if (url.username || url.password) throw new NotSent('its URL holds credentials, which belong in "headers"');
  return url;
}

/** A setting that may be a file or a URL. */
export function locate(address: string, folder: string): URL {
  if (/^https?:/i.test(address)) return httpUrl(address);
  return address.startsWith("file:") ? new URL(address) : pathToFileURL(resolve(folder, address));
}

/** Follows redirects within the origin only, so that neither headers nor arguments reach another host. */
export async function send(request: HttpRequest, redirects = 0): Promise<Response> {
  const { url, body, ...rest } = request;
  const response = await fetch(url, { ...rest, body: body ?? null, redirect: "manual" });
  const next = redirectOf(response, url);
  const repeats = request.method === "GET" || request.method === "HEAD" || response.status >= 307;
  if (next?.origin !== url.origin || redirects === MOST_REDIRECTS || !(repeats || response.status === 303)) {
    return response;
  }
  await response.body?.cancel();
  return send({ ...request, url: next, ...(!repeats && { method: "GET", body: undefined }) }, redirects + 1);
}

function redirectOf(response: Response, from: URL): URL | null {
  const location = response.headers.get("location");
  return location !== null && REDIRECTS.includes(response.status) ? URL.parse(location, from.href) : null;
}

/** The same response, except that its body fails once it has given more than `limit` bytes. */
export function limited(response: Response, limit: number, exceeded?: (error: Error) => void): Response {
  if (!response.body) return response;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size <= limit) return controller.enqueue(chunk);
      exceeded?.(tooLarge(limit));
      throw tooLarge(limit);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}

/** An HTTP response as a tool's reply. A gateway's 502 or 504 says only that the real server gave none. */
export async function toReply(response: Response): Promise<Reply> {
  const status = `HTTP ${response.status} ${response.statusText}`.trim();
  const bytes = await limited(response, REPLY_LIMIT).arrayBuffer();
  if (response.status === 502 || response.status === 504) throw new Error(`it answered HTTP ${response.status}`);
  if (REDIRECTS.includes(response.status)) throw new Error("it answered with a redirect that Remit does not follow");
  const mimeType = response.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
  if (response.ok && /^image\/(png|jpeg|gif|webp)$/.test(mimeType)) {
    const data = Buffer.from(bytes).toString("base64");
    return { result: { content: [{ type: "image", mimeType, data }] }, value: undefined };
  }
  const text = new TextDecoder().decode(bytes);
  const value = parseIfJson(text);
  if (!response.ok) return errorReply(text ? `${status}: ${shorten(text, 4000)}` : status, value);
  if (text === "") return dataReply({ status: response.status });
  if (text.includes("\0")) return textReply(`${status}: ${bytes.byteLength} bytes of binary data, not shown.`);
  return value === undefined ? textReply(text) : dataReply(value);
}

export class HttpStatus extends Error {
  constructor(
    url: URL,
    readonly status: number,
  ) {
    super(`${url.origin}${url.pathname} answered HTTP ${status}`);
  }
}

/** The text of an API's description. A redirect to another host is followed without the headers. */
export async function readDocument(url: URL, headers: HeaderValues, signal: AbortSignal, hops = 0): Promise<string> {
  if (url.protocol === "file:") return readTextFile(fileURLToPath(url), "description");
  const response = await send({ url, method: "GET", headers, signal });
  if (response.ok) return limited(response, DOCUMENT_LIMIT).text();
  await response.body?.cancel();
  const next = redirectOf(response, url);
  if (!next || hops === MOST_REDIRECTS) throw new HttpStatus(url, response.status);
  return readDocument(httpUrl(next.href), {}, signal, hops + 1);
}
