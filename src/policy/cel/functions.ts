import { spend } from "../regex/allowance.ts";
import { celMatcher } from "../regex/matcher.ts";
import { type Overloads, overload } from "./overload.ts";
import { TIME_FUNCTIONS } from "./time.ts";
import { fail, finite, keysOf, kindOf, same, spendOn, toJson } from "./values.ts";

const LONGEST_COMPUTED_PATTERN = 256;
const SURROGATE = /[\ud800-\udfff]/;

/** Pays for a pass over the text before `run` makes it. */
function reading<Rest extends unknown[], Result>(run: (text: string, ...rest: Rest) => Result) {
  return (text: string, ...rest: Rest): Result => {
    spendOn(text);
    return run(text, ...rest);
  };
}

/** At worst, a search compares the whole part at every place. */
function searching<Rest extends unknown[], Result>(run: (text: string, part: string, ...rest: Rest) => Result) {
  return reading((text, part: string, ...rest: Rest) => {
    spend((Math.max(0, text.length - part.length) * part.length) / 64);
    return run(text, part, ...rest);
  });
}

/** CEL counts code points, where JavaScript counts UTF-16 units. */
function sizeOf(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  spend(text.length >> 1);
  let size = 0;
  for (const _ of text) size++;
  return size;
}

function unitIndex(text: string, position: number): number {
  const size = sizeOf(text);
  if (!Number.isInteger(position) || position < 0 || position > size) fail(`the string has no position ${position}`);
  return size === text.length ? position : [...text].slice(0, position).join("").length;
}

const positionOf = (text: string, index: number) => (index < 0 ? -1 : sizeOf(text.slice(0, index)));

function indexOf(text: string, part: string, from = 0): number {
  return positionOf(text, text.indexOf(part, unitIndex(text, from)));
}

function lastIndexOf(text: string, part: string, from = sizeOf(text)): number {
  return positionOf(text, text.lastIndexOf(part, unitIndex(text, from)));
}

function substring(text: string, start: number, end = sizeOf(text)): string {
  return start <= end
    ? text.slice(unitIndex(text, start), unitIndex(text, end))
    : fail("substring ends before it starts");
}

function split(text: string, separator: string, most = -1): string[] {
  const parts = separator ? text.split(separator) : [...text];
  spendOn(parts);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

function join(list: readonly unknown[], separator = ""): string {
  for (const item of list) {
    spend(typeof item === "string" ? 1 + (item.length + separator.length) / 4 : fail("join takes a list of strings"));
  }
  return list.join(separator);
}

/** For a pattern that is not a literal, and so may come from the request. */
function matches(text: string, pattern: string): boolean {
  if (pattern.length > LONGEST_COMPUTED_PATTERN) fail("a computed pattern is too long");
  spend(100_000);
  return celMatcher(pattern)(text);
}

function readNumber(form: RegExp) {
  return reading((text) => (form.test(text) ? finite(Number(text)) : fail("the string is not a number")));
}

function readBool(text: string): boolean {
  return /^(1|t|true|True|TRUE)$/.test(text) || (!/^(0|f|false|False|FALSE)$/.test(text) && fail("not true or false"));
}

const integer = (value: number) => (Number.isSafeInteger(value) ? value : fail("an integer is too large to be exact"));
const natural = (value: number) => (value < 0 ? fail("uint takes no negative number") : integer(value));
const readInteger = readNumber(/^[+-]?\d+$/);

/** Each may be called as `f(a, b)` or as `a.f(b)`. */
export const FUNCTIONS: Overloads = {
  ...TIME_FUNCTIONS,
  size: [
    overload(["string"], "number", reading(sizeOf)),
    overload(["list"], "number", (list) => list.length),
    overload(["map"], "number", (map) => keysOf(map).length),
  ],
  contains: [
    overload(
      ["string", "string"],
      "bool",
      searching((text, part) => text.includes(part)),
    ),
  ],
  startsWith: [overload(["string", "string"], "bool", (text, part) => same(part, text.slice(0, part.length)))],
  endsWith: [
    overload(["string", "string"], "bool", (text, part) =>
      same(part, text.slice(Math.max(0, text.length - part.length))),
    ),
  ],
  matches: [overload(["string", "string"], "bool", reading(matches))],
  lowerAscii: [
    overload(
      ["string"],
      "string",
      reading((text) => text.toLowerCase()),
    ),
  ],
  upperAscii: [
    overload(
      ["string"],
      "string",
      reading((text) => text.toUpperCase()),
    ),
  ],
  trim: [
    overload(
      ["string"],
      "string",
      reading((text) => text.trim()),
    ),
  ],
  indexOf: [
    overload(["string", "string"], "number", searching(indexOf)),
    overload(["string", "string", "number"], "number", searching(indexOf)),
  ],
  lastIndexOf: [
    overload(["string", "string"], "number", searching(lastIndexOf)),
    overload(["string", "string", "number"], "number", searching(lastIndexOf)),
  ],
  substring: [
    overload(["string", "number"], "string", reading(substring)),
    overload(["string", "number", "number"], "string", reading(substring)),
  ],
  split: [
    overload(["string", "string"], "list", searching(split)),
    overload(["string", "string", "number"], "list", searching(split)),
  ],
  join: [overload(["list"], "string", join), overload(["list", "string"], "string", join)],
  int: [
    overload(["number"], "number", (value) => integer(Math.trunc(value))),
    overload(["string"], "number", (text) => integer(readInteger(text))),
    overload(["timestamp"], "number", (date) => Math.floor(+date / 1000)),
  ],
  uint: [
    overload(["number"], "number", (value) => natural(Math.trunc(value))),
    overload(["string"], "number", (text) => natural(readInteger(text))),
  ],
  double: [
    overload(["number"], "number", (value) => value),
    overload(["string"], "number", readNumber(/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i)),
  ],
  string: (["string", "number", "bool", "timestamp", "duration"] as const).map((kind) =>
    overload([kind], "string", (value) => String(toJson(value))),
  ),
  bool: [overload(["bool"], "bool", (value) => value), overload(["string"], "bool", readBool)],
  dyn: [overload(["any"], "any", (value) => value)],
  type: [overload(["any"], "type", (value) => Symbol.for(kindOf(value)))],
};
