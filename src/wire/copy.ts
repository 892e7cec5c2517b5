import { type Json, setMember } from "../core/json.ts";
import { MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES, Unreadable } from "./limits.ts";

/**
 * A private copy of a value that a program handed over, so that what is judged cannot change afterwards.
 * As in `JSON.stringify`, undefined members are left out and `toJSON` is used. Whatever else JSON cannot hold exactly
 * throws `Unreadable`.
 */
export function copyJson(value: unknown): Json {
  return copy(value, 2, { values: 0 });
}

function copy(value: unknown, depth: number, seen: { values: number }): Json {
  if (++seen.values > MAX_VALUES) throw new Unreadable(TOO_MANY_VALUES);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (typeof value !== "object") {
    throw new Unreadable(
      `It holds ${typeof value === "number" ? value : `a value of type ${typeof value}`}, which is not JSON.`,
    );
  }
  if (depth > MAX_DEPTH) throw new Unreadable(TOO_DEEP);
  if (Array.isArray(value)) {
    const items: Json[] = [];
    for (const item of value) items.push(copy(item, depth + 1, seen));
    return items;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    if ("toJSON" in value && typeof value.toJSON === "function") return copy(value.toJSON(), depth + 1, seen);
    const tag = Object.prototype.toString.call(value);
    if (tag !== "[object Object]") throw new Unreadable(`It holds ${tag}, which is not JSON.`);
  }
  const members = {};
  for (const key in value) {
    // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 skips this form inside a for-in loop, and not Object.hasOwn
    if (!Object.prototype.hasOwnProperty.call(value, key)) continue;
    const item = (value as Record<string, unknown>)[key];
    if (item !== undefined) setMember(members, key, copy(item, depth + 1, seen));
  }
  return members;
}
