import { isObject, type JsonObject } from "../core/json.ts";
import type { RequestId } from "../core/request.ts";
import { suggest } from "../core/suggest.ts";
import { quote } from "../core/text.ts";
import { MAX_ID_LENGTH, MAX_NAME_LENGTH, Unreadable } from "./limits.ts";

// Each reader throws `Unreadable`. Null counts as absent, since many languages write a missing field that way.

export function wrongField(name: string, expected: string): Unreadable {
  return new Unreadable(`"${name}" must be ${expected}.`);
}

export function unknownKey(key: string, within: string, known: Iterable<string>): Unreadable {
  return new Unreadable(
    `${quote(key)} is not a field of ${within}. ${suggest(key.slice(0, 64), known) ?? ""}`.trimEnd(),
  );
}

export function isId(value: unknown): value is RequestId {
  return typeof value === "string" ? value.length <= MAX_ID_LENGTH : Number.isFinite(value);
}

export function readId(value: unknown): RequestId | null {
  if (value === undefined || value === null) return null;
  if (isId(value)) return value;
  throw wrongField("id", `a number, or a string of at most ${MAX_ID_LENGTH} characters`);
}

export function readText(value: unknown, name: string): string {
  if (typeof value === "string") return value;
  throw wrongField(name, "a string");
}

/** An empty name is no name. */
export function readName(value: unknown, name: string, length = MAX_NAME_LENGTH): string | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  if (typeof value === "string" && value.length <= length) return value;
  throw wrongField(name, `a string of at most ${length} characters`);
}

export function readObject(value: unknown, name: string): JsonObject {
  if (isObject(value)) return value;
  throw wrongField(name, "an object");
}
