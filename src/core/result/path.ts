import { isList, type Json, member } from "../json.ts";

/** Stands for every element of a list. */
export const EACH = Symbol("[*]");

export type ResultPath = readonly (string | typeof EACH)[];

const SYNTAX = /^(?:[^.[\]]+|\[\*\])(?:\.[^.[\]]+|\[\*\])*$/;
/** `$.id` and `orders.*` would name fields called "$" and "*", and so keep nothing. */
const JSON_PATH = /^\$[.[]|(?:^|\.)\*(?:$|[.[])/;

/** Reads a path such as `orders[*].id`. `$` alone is the whole result. Undefined if it is no such path. */
export function parseResultPath(text: string): ResultPath | undefined {
  if (text === "$") return [];
  if (!SYNTAX.test(text) || JSON_PATH.test(text)) return undefined;
  return Array.from(text.matchAll(/\[\*\]|[^.[\]]+/g), ([part]) => (part === "[*]" ? EACH : part));
}

/** Every value that the path leads to. */
export function valuesAt(value: Json | undefined, path: ResultPath, depth = 0): Json[] {
  const part = path[depth];
  if (value === undefined) return [];
  if (part === undefined) return [value];
  if (part !== EACH) return valuesAt(member(value, part), path, depth + 1);
  return isList(value) ? value.flatMap((item) => valuesAt(item, path, depth + 1)) : [];
}
