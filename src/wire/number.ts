import { loadBig } from "../core/decimal.ts";
import { shorten } from "../core/text.ts";

/** A tool must get the very integer that was judged, so a large one has to survive both reading and writing. */
export function numberProblem(literal: string): string | undefined {
  const value = Number(literal);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return undefined;
  if (!Number.isFinite(value)) return `The number ${shorten(literal, 40)} overflows.`;
  const isReadExactly = /[.eE]/.test(literal) || BigInt(literal) === BigInt(value);
  if (isReadExactly && loadBig()(literal).eq(String(value))) return undefined;
  return `The integer ${shorten(literal, 40)} would be rounded. Send it as a string.`;
}
