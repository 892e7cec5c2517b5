import type { Json } from "../core/json.ts";
import { MAX_DEPTH } from "../wire/limits.ts";

/** A quick proof that no key is repeated and no number rounded: the value has as many members as the text can have keys. */
export function isPlainlySound(text: string, value: Json): boolean {
  let possibleKeys = 0;
  for (let colon = text.indexOf(":"); colon !== -1; colon = text.indexOf(":", colon + 1)) {
    // A key's colon follows its closing quote (0x22) or white space.
    if (text.charCodeAt(colon - 1) <= 0x22) possibleKeys++;
  }
  return countMembers(value, 1) === possibleKeys;
}

/** NaN, which equals no count, if the value is too deep or has a number that may have been rounded. */
function countMembers(value: Json | undefined, depth: number): number {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? Number.NaN : 0;
  if (typeof value !== "object" || value === null) return 0;
  if (depth > MAX_DEPTH) return Number.NaN;
  let count = 0;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++)
      if (typeof value[at] !== "string") count += countMembers(value[at], depth + 1);
  } else {
    for (const key in value) count += 1 + countMembers((value as Record<string, Json>)[key], depth + 1);
  }
  return count;
}
