export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `Array.isArray`, for a type that includes read-only lists. */
export const isList = Array.isArray as (value: unknown) => value is readonly Json[];

/** A member of `value` itself. Names such as `constructor` come from models, so the prototype must not answer. */
export function member(value: unknown, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function memberAt(value: unknown, keys: readonly string[]): Json | undefined {
  let found = value;
  for (const key of keys) found = member(found, key);
  return found as Json | undefined;
}

/** The names of an object's members. Any other value has none. */
export function keysOf(value: unknown): string[] {
  return isObject(value) ? Object.keys(value) : [];
}

/** The items of a list. Any other value has none. */
export function itemsOf(value: unknown): readonly Json[] {
  return isList(value) ? value : [];
}

/** Adds a member as `JSON.parse` would: plain assignment to `__proto__` changes the prototype instead. */
export function setMember(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Text as it is, and anything else as JSON. `String` would throw on an object that has a member named `toString`. */
export function asText(value: Json | undefined): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that JSON escapes
const NEEDS_ESCAPE = /["\\\u0000-\u001f\ud800-\udfff]/;

/** `JSON.stringify` for a string, without the cost of that call for the usual plain one. */
export function stringLiteral(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

/** One text for one value, whatever the order of its keys (RFC 8785). Members that are `undefined` are left out. */
export function canonicalJson(value: Json): string {
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value !== "object" || value === null) return String(value);
  let text = "";
  if (isList(value)) {
    if (!value.some((item) => typeof item === "object")) return JSON.stringify(value);
    for (const item of value) text += `${text && ","}${canonicalJson(item)}`;
    return `[${text}]`;
  }
  for (const key of Object.keys(value).sort()) {
    const item = value[key];
    if (item !== undefined) text += `${text && ","}${stringLiteral(key)}:${canonicalJson(item)}`;
  }
  return `{${text}}`;
}

/** Whatever the order of their keys. A member that is `undefined` is as good as none. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (isList(a) && isList(b)) return a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return a === b;
  for (const key in a) if (!sameJson(a[key], member(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    Object.freeze(value);
    // Neither loop makes a list or a key for each item, which shows in a policy of thousands of tools.
    if (Array.isArray(value)) value.forEach(deepFreeze);
    else for (const key in value) deepFreeze(value[key]);
  }
  return value;
}
