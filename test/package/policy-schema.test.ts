import { execFileSync } from "node:child_process";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import published from "../../policy.schema.json";
import { POLICY } from "../../src/launcher/rehearsals.ts";

test("policy.schema.json is current (npm run schema rewrites it)", () => {
  const generated = execFileSync(process.execPath, ["scripts/policy-schema.mjs"], { encoding: "utf8" });
  expect(published).toEqual(JSON.parse(generated));
});

test("it takes a policy, and refuses a misspelt key", () => {
  const isValid = new Ajv({ strict: false }).compile(published);
  expect(isValid(POLICY)).toBe(true);
  expect(isValid({ ...POLICY, grant: [] })).toBe(false);
});
