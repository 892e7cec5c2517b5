import type Big from "big.js";
import { once } from "./once.ts";

/** An exact amount: a number as JSON writes it, or the decimal text of a sum that no number can hold. */
export type Decimal = number | string;

export const loadBig = once(() => require("big.js") as typeof Big);

export function add(a: Decimal, b: Decimal): Decimal {
  if (b === 0) return a;
  if (isWholeMillionths(a) && isWholeMillionths(b)) return (Math.round(a * 1e6) + Math.round(b * 1e6)) / 1e6;
  return compact(loadBig()(a).plus(b));
}

export function subtract(a: Decimal, b: Decimal): Decimal {
  return add(a, typeof b === "number" ? -b : loadBig()(b).neg().toString());
}

export function exceeds(amount: Decimal, limit: number): boolean {
  return typeof amount === "number" ? amount > limit : loadBig()(amount).gt(limit);
}

/** The sum of two such amounts has at most 15 digits, so a number holds it exactly, and much sooner than the library. */
function isWholeMillionths(value: Decimal): value is number {
  return typeof value === "number" && Math.abs(value) < 5e8 && Math.round(value * 1e6) / 1e6 === value;
}

function compact(amount: Big): Decimal {
  const text = amount.toString();
  return String(Number(text)) === text ? Number(text) : text;
}
