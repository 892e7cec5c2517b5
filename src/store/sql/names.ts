import { nodeCrypto } from "../../core/crypto.ts";
import { stringLiteral } from "../../core/json.ts";
import type { RequestId } from "../../core/request.ts";

/** A short stand-in for any string, made only of characters that need no quoting in SQL. */
export type Name = string & { readonly isName: true };

const PLAIN = /^[\w.:@-]{0,64}$/;

/** 192 bits of SHA-256. It is taken of the JSON text, because UTF-8 would turn every lone surrogate into the same bytes. */
export function hashedName(text: string): Name {
  return `#${nodeCrypto().hash("sha256", stringLiteral(text), "base64url").slice(0, 32)}` as Name;
}

export function nameOf(text: string): Name {
  return PLAIN.test(text) ? (text as Name) : hashedName(text);
}

/** `1` and `"1"` are different ids. */
export function nameOfId(id: RequestId | null): Name {
  return nameOf(`${typeof id === "string" ? "s" : "n"}${id}`);
}
