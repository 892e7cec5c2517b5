import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.ts";
import { checkPolicy } from "../../src/review/check/check.ts";
import { ROOT, remit, scratchFolder } from "../support/cli.ts";

const examples = readdirSync(join(ROOT, "examples"), { recursive: true, encoding: "utf8" })
  .filter((file) => /policy\.json$/.test(file) && !file.includes("node_modules"))
  .map((file) => join("examples", file));

test.each(["policy.json", ...examples])("%s has no warning that is not accepted", (file) => {
  expect(checkPolicy(loadPolicy(join(ROOT, file))).warnings.map(({ warning, at }) => `${warning} ${at}`)).toEqual([]);
});

test.each(["starter", "coding"])("nor has the %s preset", (preset) => {
  const cwd = scratchFolder();
  remit(["init", "--preset", preset], { cwd });
  expect(remit(["check"], { cwd })).toMatchObject({ status: 0, stdout: expect.stringMatching(/^No warnings/) });
});

test("nor has the starter once its approver has a key", () => {
  const cwd = scratchFolder();
  remit(["init"], { cwd });
  expect(remit(["keygen", "operator", "--out", join(scratchFolder(), "operator.key")], { cwd }).status).toBe(0);
  expect(remit(["check"], { cwd }).status).toBe(0);
});
