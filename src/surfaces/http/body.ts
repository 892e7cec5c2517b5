import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { Json } from "../../core/json.ts";
import { readJson } from "../../wire/json.ts";
import { Unreadable } from "../../wire/limits.ts";
import type { Line } from "../../wire/lines.ts";
import { HttpRefusal } from "./refusal.ts";

/** Holds no more than `maxBytes`, whatever the request declares. Rejects with an `HttpRefusal`. */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > maxBytes) return reject(tooLarge(maxBytes));
    if (request.destroyed) return reject(cutShort());
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else if (size - chunk.length <= maxBytes) reject(tooLarge(maxBytes));
    });
    request.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    request.on("error", () => reject(cutShort()));
  });
}

/** A body as the wire's reader takes it, without its byte order mark. */
export function utf8Of(bytes: Buffer): Line {
  if (!isUtf8(bytes)) return new Unreadable("It is not valid UTF-8.");
  return { bytes, start: bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0, end: bytes.length };
}

/** Reads as strictly as the wire does. */
export function jsonOf(bytes: Buffer): Json | Unreadable {
  const text = utf8Of(bytes);
  return text instanceof Unreadable ? text : readJson(text);
}

/** Rejects with an `HttpRefusal`. */
export async function readJsonBody(request: IncomingMessage, maxBytes: number): Promise<Json> {
  const value = jsonOf(await readBody(request, maxBytes));
  if (value instanceof Unreadable) throw new HttpRefusal(400, "invalid_request", value.problem);
  return value;
}

function tooLarge(maxBytes: number): HttpRefusal {
  return new HttpRefusal(413, "too_large", `The body is too large: the limit is ${maxBytes} bytes.`);
}

function cutShort(): HttpRefusal {
  return new HttpRefusal(400, "invalid_request", "The body was cut short.");
}
