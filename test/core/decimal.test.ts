import Big from "big.js";
import fc from "fast-check";
import { test } from "vitest";
import { add } from "../../src/core/decimal.ts";

test("a sum is the exact sum of the decimals as written", () => {
  const amount = fc
    .tuple(fc.maxSafeInteger(), fc.nat(16), fc.nat(9))
    .map(([digits, cut, places]) => Number(`${digits % 10 ** cut}e-${places}`));
  fc.assert(
    fc.property(amount, amount, (a, b) => Big(a).plus(b).eq(add(a, b))),
    { seed: 1, numRuns: 20_000 },
  );
});
