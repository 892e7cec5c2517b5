import { type Json, member } from "../core/json.ts";
import { messageOf, shorten, visible } from "../core/text.ts";
import { scanJson } from "./json-scan.ts";
import { MAX_DEPTH, MAX_VALUES, Unreadable } from "./limits.ts";

/** `JSON.parse`, except that it refuses text which two readers could take differently, or which is too large. */
export function readJson(text: string): Json | Unreadable {
  // Only a long text can hold too many values, and parsing it first could take many times its size in memory.
  const isLong = text.length > MAX_VALUES;
  let flaw = isLong ? scanJson(text) : undefined;
  if (flaw?.oversized) return new Unreadable(flaw.problem);
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return new Unreadable(`It is not JSON: ${visible(shorten(messageOf(error), 200))}.`);
  }
  if (!isLong && !isPlainlySound(text, value)) flaw = scanJson(text);
  if (flaw === undefined) return value;
  return new Unreadable(flaw.problem, flaw.member === "id" ? undefined : member(value, "id"));
}

/** A quick proof that the scan would find nothing: the value has as many members as the text can have keys. */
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
    for (const item of value) count += countMembers(item, depth + 1);
  } else {
    for (const key in value) count += 1 + countMembers((value as Record<string, Json>)[key], depth + 1);
  }
  return count;
}
