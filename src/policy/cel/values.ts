import { type Json, type JsonObject, member, setMember } from "../../core/json.ts";
import { spend } from "../regex/allowance.ts";

/** CEL's types, with one `number` in place of int, uint and double, since JSON has only one. */
export interface Values {
  null: null;
  bool: boolean;
  number: number;
  string: string;
  list: readonly unknown[];
  map: JsonObject;
  timestamp: Date;
  duration: Duration;
  type: symbol;
  /** Not known until the expression runs. */
  any: unknown;
}
export type Kind = keyof Values;

export class Duration {
  readonly milliseconds: number;

  constructor(milliseconds: number) {
    this.milliseconds = finite(milliseconds);
  }

  valueOf(): number {
    return this.milliseconds;
  }
}

export function kindOf(value: unknown): Kind {
  if (typeof value === "number") return "number";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "symbol") return "type";
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "list";
  if (value instanceof Date) return "timestamp";
  return value instanceof Duration ? "duration" : "map";
}

export function fail(message: string): never {
  throw new Error(message);
}

export function finite(value: number): number {
  return Number.isFinite(value) ? value : fail("a result is not a finite number");
}

export function truth(value: unknown): boolean {
  return typeof value === "boolean" ? value : fail(`expected true or false, not a ${kindOf(value)}`);
}

/** Pays for one pass over a string or a list. */
export function spendOn(value: unknown): void {
  if (typeof value === "string") spend(value.length >> 4);
  else if (Array.isArray(value)) spend(value.length);
}

export function keysOf(map: JsonObject): string[] {
  const keys = Object.keys(map).filter((key) => map[key] !== undefined);
  spend(keys.length * 10);
  return keys;
}

export function same(a: unknown, b: unknown): boolean {
  spend(typeof a === "string" ? 1 + (a.length >> 6) : 1);
  if (typeof a !== "object" || a === null) return a === b;
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return false;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => same(item, b[at]));
  if (kind !== "map") return Number(a) === Number(b);
  const keys = keysOf(a as JsonObject);
  return keys.length === keysOf(b as JsonObject).length && keys.every((key) => same(member(a, key), member(b, key)));
}

export function toJson(value: unknown): Json {
  spend(1);
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Date) return value.toISOString().replace(".000Z", "Z");
  if (value instanceof Duration) return `${value.milliseconds / 1000}s`;
  if (typeof value === "symbol") return fail("a type is not a JSON value");
  if (typeof value === "number") return finite(value);
  if (kindOf(value) !== "map") return value as Json;
  const copy = {};
  for (const key of keysOf(value as JsonObject)) setMember(copy, key, toJson(member(value, key)));
  return copy;
}
