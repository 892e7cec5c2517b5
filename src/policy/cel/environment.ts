import type { Environment } from "@marcbachmann/cel-js";
import { loadBig } from "../../core/decimal.ts";
import { once } from "../../core/once.ts";
import { clocked } from "../regex/allowance.ts";
import { celMatcher } from "../regex/matcher.ts";
import { dayOfYear, durationText, isInRange, sumOfDurations, timestampOf, wallClock } from "./time.ts";
import { entriesOf, finite, kindOf } from "./values.ts";

export const ROOTS = ["args", "caller", "tool", "run", "now", "result"] as const;

const LONGEST_COMPUTED_PATTERN = 256;
const LONGEST_SEARCH = 1e9;
const NUMERAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const UNOPENED = "a value that was read with ? needs orValue";
const LIMITS = { maxDepth: 1000, maxListElements: 50_000, maxMapEntries: 25_000 };

/** The matchers of the patterns that policies spell out. */
export const literalPatterns = new Map<string, ReturnType<typeof celMatcher>>();

export const environment = once((): Environment => {
  const cel = require("@marcbachmann/cel-js") as typeof import("@marcbachmann/cel-js");
  const made = new cel.Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true, limits: LIMITS });
  for (const root of ROOTS) made.registerVariable(root, "dyn");
  return made;
});

/** The functions that `adapt.ts` writes in place of operators. Registering takes time, so each waits for its first use. */
const HELPERS = {
  _plus: [
    "(dyn, dyn): dyn",
    (a: unknown, b: unknown) => (areNumbers(a, b) ? exact("plus", a, b) : combined("+", a, b)),
  ],
  _minus: [
    "(dyn, dyn): dyn",
    (a: unknown, b: unknown) => (areNumbers(a, b) ? exact("minus", a, b) : combined("-", a, b)),
  ],
  _times: ["(dyn, dyn): double", (a: unknown, b: unknown) => exact("times", a, b)],
  _div: ["(dyn, dyn): double", (a: unknown, b: unknown) => exact("div", a, b)],
  _mod: ["(dyn, dyn): double", (a: unknown, b: unknown) => exact("mod", a, b)],
  _equal: ["(dyn, dyn): bool", equal],
  _in: ["(dyn, dyn): bool", isIn],
  _matches: ["(string, string): bool", matches],
  _number: ["(dyn): double", numberFrom],
  _integer: ["(dyn): dyn", (value: unknown) => (Number.isInteger(value) ? BigInt(value as number) : scalar(value))],
  _numeral: ["(dyn): dyn", numeral],
  _needle: ["(dyn, dyn): dyn", needle],
  _holder: ["(dyn): dyn", holder],
  _indexed: ["(dyn, dyn): dyn", indexed],
  _range: ["(A): A", range],
  _key: ["(A): A", mapKey],
  _timestamp: ["(dyn): google.protobuf.Timestamp", timestampOf],
  _durationText: ["(dyn): string", durationText],
  _wallClock: ["(dyn, dyn): google.protobuf.Timestamp", wallClock],
  _dayOfYear: ["(dyn): double", dayOfYear],
} as const;

export type Helper = keyof typeof HELPERS;

const registered = new Set<Helper>();

export function helperCall(name: Helper, ...operands: string[]): string {
  if (!registered.has(name)) environment().registerFunction(name + HELPERS[name][0], HELPERS[name][1]);
  registered.add(name);
  return `${name}(${operands.join(", ")})`;
}

const ON_INTEGERS = {
  plus: (a: number, b: number) => a + b,
  minus: (a: number, b: number) => a - b,
  times: (a: number, b: number) => a * b,
  div: (a: number, b: number) => a / b,
  mod: (a: number, b: number) => a % b,
};

function areNumbers(a: unknown, b: unknown): boolean {
  return typeof a === "number" && typeof b === "number";
}

/** Fractions are worked out as the decimals that the author sees, so that `19.99 * 100 == 1999`. */
function exact(operation: keyof typeof ON_INTEGERS, a: unknown, b: unknown): number {
  if (typeof a !== "number" || typeof b !== "number") {
    throw new Error(`cannot calculate with ${kindOf(a)} and ${kindOf(b)}`);
  }
  if (Number.isInteger(a) && Number.isInteger(b)) return finite(ON_INTEGERS[operation](a, b));
  const [left, right] = [loadBig()(a), loadBig()(b)];
  // The library divides to 20 places, so the quotient is first brought near 1, where those are all significant.
  const shift = operation === "div" ? left.e - right.e : 0;
  return finite(left.times(`1e${-shift}`)[operation](right).times(`1e${shift}`).toNumber());
}

const nativeOperators = new Map<string, ReturnType<Environment["parse"]>>();

function natively(operator: string, args: unknown, result: unknown): unknown {
  const apply = nativeOperators.get(operator) ?? environment().parse(`args ${operator} result`);
  nativeOperators.set(operator, apply);
  return apply({ args, result });
}

/** `+` and `-` for all but numbers. */
function combined(operator: "+" | "-", a: unknown, b: unknown): unknown {
  if (kindOf(a) === "duration" && kindOf(b) === "duration") {
    return sumOfDurations(a as never, operator === "+" ? 1n : -1n, b as never);
  }
  const result = natively(operator, a, b);
  if (result instanceof Date && !isInRange(result)) throw new Error("the time is outside the years 1 to 9999");
  return result;
}

/** Rounding one of the library's integers would make two long ids equal. */
function numberFrom(value: unknown): number {
  const number = finite(Number(value));
  if (typeof value === "number" || Number.isSafeInteger(number)) return number;
  throw new Error("the integer is too large to be exact");
}

/** A tool may read "true" as true, so a value of another type must not slip past `== true` as merely unequal. */
function equal(a: unknown, b: unknown): unknown {
  if (kindOf(a) === "optional" || kindOf(b) === "optional") throw new Error(UNOPENED);
  if (a === null || b === null) return a === b;
  if (kindOf(a) !== kindOf(b)) throw new Error(`cannot compare ${kindOf(a)} with ${kindOf(b)}`);
  if (typeof a !== "object") return a === b;
  if (kindOf(a) !== "list" && kindOf(a) !== "map") return natively("==", a, b);
  const [entries, others] = [entriesOf(a), new Map(entriesOf(b))];
  return (
    entries.length === others.size && entries.every(([key, item]) => others.has(key) && equal(item, others.get(key)))
  );
}

function isIn(item: unknown, collection: unknown): unknown {
  if (!Array.isArray(collection)) return natively("in", item && scalar(item), collection);
  const kind = kindOf(item);
  const alike = collection.filter((other) => kindOf(other) === kind);
  if (alike.length === 0 && collection.length > 0 && item !== null) throw new Error(`the list holds no ${kind}`);
  return alike.some((other) => equal(item, other));
}

/** The library would look `["eu"]` up as the key "eu". */
function scalar(value: unknown): unknown {
  if (typeof value === "object") throw new Error(`a ${kindOf(value)} is not a key or a position`);
  return value;
}

/** What `int` and `double` may convert. The library would read "" as 0 and "0b11" as 3. */
function numeral(value: unknown): unknown {
  if (typeof value === "string" && !NUMERAL.test(value)) throw new Error("the text is not a number");
  return value instanceof Date ? Math.floor(value.getTime() / 1000) : value;
}

/** What `has` and `.?` may look into. To the library a list simply lacks the field, so `[{"force": true}]` would pass. */
function holder(value: unknown): unknown {
  const held = opened(value);
  if (held !== null && kindOf(held) !== "map") throw new Error(`a ${kindOf(held)} has no fields`);
  return value;
}

/** The same for `[?index]`, which may also be a position in a list. */
function indexed(value: unknown, index: unknown): unknown {
  return Array.isArray(opened(value)) && Number.isInteger(index) ? value : holder(value);
}

function opened(value: unknown): unknown {
  return kindOf(value) === "optional" ? (value as { orValue(none: null): unknown }).orValue(null) : value;
}

/** What a loop may run over. The library takes any other object for an empty map. */
function range(value: unknown): unknown {
  const kind = kindOf(value);
  if (kind === "list" || kind === "map") return value;
  throw new Error(kind === "optional" ? UNOPENED : `a ${kind} has no items`);
}

/** The library would leave such an entry out of a map, without a word. */
export function mapKey(value: unknown): unknown {
  if (/^(constructor|prototype|__proto__)$/.test(String(scalar(value)))) {
    throw new Error(`"${value}" cannot be a key here`);
  }
  return value;
}

/** At worst a search takes the product of both lengths, and no timer can interrupt it. */
function needle(text: unknown, sought: unknown): unknown {
  const isLong = typeof text === "string" && typeof sought === "string" && text.length * sought.length > LONGEST_SEARCH;
  if (isLong) throw new Error("the texts are too long to search one for the other");
  return sought;
}

function matches(text: string, pattern: string): boolean {
  const literal = literalPatterns.get(pattern);
  if (literal !== undefined) return literal(text);
  if (pattern.length > LONGEST_COMPUTED_PATTERN) throw new Error("a computed pattern is too long");
  // RE2 can take far longer to compile a short pattern than to match it.
  return clocked(() => celMatcher(pattern)(text));
}
