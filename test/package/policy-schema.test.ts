import { execFileSync } from "node:child_process";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import published from "../../policy.schema.json";
import { POLICY } from "../../src/launcher/rehearsals.ts";
import { policyShape } from "../../src/policy/shape.ts";
import { isPlainlyWellShaped } from "../../src/policy/well-shaped.ts";

test("policy.schema.json is current (npm run schema rewrites it)", () => {
  const generated = execFileSync(process.execPath, ["scripts/policy-schema.mjs"], { encoding: "utf8" });
  expect(published).toEqual(JSON.parse(generated));
});

test("it takes a policy, and refuses a misspelt key", () => {
  const isValid = new Ajv({ strict: false }).compile(published);
  expect(isValid(POLICY)).toBe(true);
  expect(isValid({ ...POLICY, grant: [] })).toBe(false);
});

test("a policy that skips zod is one that zod accepts", () => {
  const full = { ...POLICY, budgets: [{ id: "b", per: "run", window: "1h", limit: { calls: 1, cost: 0.5 } }] };
  expect(isPlainlyWellShaped(full)).toBe(true);
  const ODD = [
    undefined,
    null,
    true,
    0,
    -1,
    1.5,
    2 ** 60,
    "",
    "x",
    "1h",
    [],
    [""],
    ["x"],
    {},
    { x: {} },
    { constructor: 1 },
  ];

  /** Copies of a value with one place changed. */
  function* variantsOf(value) {
    yield* ODD;
    if (typeof value !== "object") return;
    for (const key of Array.isArray(value) ? value.keys() : [...Object.keys(value), "extra", "toString"]) {
      for (const variant of variantsOf(value[key])) yield Object.assign(structuredClone(value), { [key]: variant });
    }
  }
  const variants = JSON.parse(JSON.stringify([...variantsOf(full)]));
  const skipping = variants.filter(isPlainlyWellShaped);
  expect(skipping.length).toBeGreaterThan(100);
  expect(skipping.length).toBeLessThan(variants.length / 2);
  expect(skipping.filter((variant) => !policyShape.safeParse(variant).success)).toEqual([]);
});
