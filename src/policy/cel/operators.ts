import type Big from "big.js";
import { member } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import { quote } from "../../core/text.ts";
import { spend } from "../regex/allowance.ts";
import { misfit, type Overloads, overload } from "./overload.ts";
import { timestampAt } from "./time.ts";
import { Duration, fail, finite, kindOf, same, spendOn } from "./values.ts";

const decimal = once(() => require("big.js") as typeof Big);

/** Fractions are worked out as the decimals that were written, so `0.1 + 0.2 == 0.3`. */
function exactly(operation: "plus" | "minus" | "times" | "mod", a: number, b: number): number {
  const [left, right] = [decimal()(a), decimal()(b)];
  spend(30 + 10 * Math.abs(left.e - right.e));
  return finite(left[operation](right).toNumber());
}

function arithmetic(operation: Parameters<typeof exactly>[0], onIntegers: (a: number, b: number) => number) {
  return overload(["number", "number"], "number", (a, b) =>
    Number.isSafeInteger(a) && Number.isSafeInteger(b) ? finite(onIntegers(a, b)) : exactly(operation, a, b),
  );
}

function divide(a: number, b: number): number {
  const quotient = finite(a / b);
  if (Number.isInteger(quotient)) return quotient;
  spend(50);
  const rounded = Number(quotient.toPrecision(15));
  return decimal()(rounded).times(b).eq(a) ? rounded : quotient;
}

function ordering(holds: <T>(a: T, b: T) => boolean) {
  const kinds = ["number", "string", "timestamp", "duration", "bool"] as const;
  return kinds.map((kind) => overload([kind, kind], "bool", kind === "string" ? paid(holds) : holds));
}

function paid<T, Result>(operation: (a: T, b: T) => Result): (a: T, b: T) => Result {
  return (a, b) => {
    spendOn(a);
    spendOn(b);
    return operation(a, b);
  };
}

/** Values of two types are an error, not unequal: a tool may well read `"true"` as `true`. Null compares with all. */
function equality(whenSame: boolean) {
  const kinds = ["string", "number", "bool", "list", "map", "timestamp", "duration", "type"] as const;
  const pairs = [...kinds.map((kind) => [kind, kind] as const), ["any", "null"], ["null", "any"]] as const;
  return pairs.map((pair) => overload(pair, "bool", (a, b) => same(a, b) === whenSame));
}

function isIn(value: unknown, list: readonly unknown[]): boolean {
  if (list.some((item) => same(value, item))) return true;
  const kind = kindOf(value);
  const isComparable =
    value === null || list.length === 0 || list.some((item) => item === null || kindOf(item) === kind);
  return isComparable ? false : fail(`${misfit("in", [kind, "list"])}: the list holds no ${kind}`);
}

export function field(map: unknown, key: string): unknown {
  if (kindOf(map) !== "map") return fail(`a ${kindOf(map)} has no field ${quote(key)}`);
  const value = member(map, key);
  return value === undefined ? fail(`${quote(key)} is missing`) : value;
}

export const OPERATORS: Overloads = {
  "==": equality(true),
  "!=": equality(false),
  "<": ordering((a, b) => a < b),
  "<=": ordering((a, b) => a <= b),
  ">": ordering((a, b) => a > b),
  ">=": ordering((a, b) => a >= b),
  "!": [overload(["bool"], "bool", (a) => !a)],
  "+": [
    arithmetic("plus", (a, b) => a + b),
    overload(
      ["string", "string"],
      "string",
      paid((a: string, b: string) => a + b),
    ),
    overload(
      ["list", "list"],
      "list",
      paid((a: readonly unknown[], b: readonly unknown[]) => a.concat(b)),
    ),
    overload(["timestamp", "duration"], "timestamp", (a, b) => timestampAt(+a + +b)),
    overload(["duration", "timestamp"], "timestamp", (a, b) => timestampAt(+a + +b)),
    overload(["duration", "duration"], "duration", (a, b) => new Duration(+a + +b)),
  ],
  "-": [
    arithmetic("minus", (a, b) => a - b),
    overload(["number"], "number", (a) => 0 - a),
    overload(["timestamp", "timestamp"], "duration", (a, b) => new Duration(+a - +b)),
    overload(["timestamp", "duration"], "timestamp", (a, b) => timestampAt(+a - +b)),
    overload(["duration", "duration"], "duration", (a, b) => new Duration(+a - +b)),
  ],
  "*": [arithmetic("times", (a, b) => a * b)],
  "/": [overload(["number", "number"], "number", divide)],
  "%": [arithmetic("mod", (a, b) => a % b)],
  in: [
    overload(["any", "list"], "bool", isIn),
    overload(["string", "map"], "bool", (key, map) => member(map, key) !== undefined),
    overload(["number", "map"], "bool", (key, map) => member(map, String(key)) !== undefined),
  ],
  "[]": [
    overload(["list", "number"], "any", (list, at) => (at in list ? list[at] : fail(`the list has no item ${at}`))),
    overload(["map", "string"], "any", field),
    overload(["map", "number"], "any", (map, key) => field(map, String(key))),
  ],
};
