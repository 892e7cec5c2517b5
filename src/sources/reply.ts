import { isObject, type Json } from "../core/json.ts";
import type { Reply } from "./connection.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** `JSON.parse`, except that an integer which it would round, such as a 64-bit id, becomes a string. */
export function parseExactly(text: string): Json {
  const value = JSON.parse(text);
  if (!/[:,[\s-]\d{16}|^\d{16}/.test(text)) return value;
  const keep = (token: string) => (/^-?\d+$/.test(token) && !Number.isSafeInteger(+token) ? `"${token}"` : token);
  return JSON.parse(text.replace(STRING_OR_NUMBER, keep));
}

export function parseIfJson(text: string): Json | undefined {
  // Most replies are prose, and a thrown error costs more than the rest of reading them.
  if (!/^\s*([[{"\d-]|true|false|null)/.test(text)) return undefined;
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

export function dataReply(value: Json): Reply {
  const content = [{ type: "text" as const, text: JSON.stringify(value) }];
  return { result: isObject(value) ? { content, structuredContent: value } : { content }, value };
}

export function textReply(text: string): Reply {
  return { result: { content: [{ type: "text", text }] }, value: undefined };
}

export function errorReply(text: string, value?: Json): Reply {
  return { result: { content: [{ type: "text", text }], isError: true }, value };
}
