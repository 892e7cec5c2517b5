import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildTypes } from "../../scripts/build/types.mjs";
import { POLICY } from "../../src/launcher/rehearsals.ts";
import { ROOT } from "../support/cli.ts";
import { projectWithRemit } from "./installed.ts";

const TYPED_USE = `
  import { createGate } from "remit-gate";
  export async function use() {
    const gate = await createGate({ policy: "policy.json", state: "memory" });
    const verdict: "allow" | "needs_approval" | "deny" = (await gate.decide({ tool: "status" })).decision;
    // @ts-expect-error
    gate.decied;
    return verdict;
  }`;

const BOTH_WAYS = `
  import { createRequire } from "node:module";
  import { createGate } from "remit-gate";
  const require = createRequire(import.meta.url);
  const gate = await createGate({ policy: "policy.json", state: "memory" });
  const { decision } = await gate.decide({ tool: "status" });
  const isOneCopy = require("remit-gate").createGate === createGate;
  console.log(JSON.stringify({ decision, isOneCopy, loaded: [...Object.keys(require.cache), ...process.moduleLoadList] }));`;

let project: string;
let dist: string;
beforeAll(() => {
  buildTypes();
  ({ project, dist } = projectWithRemit({
    "policy.json": POLICY,
    "both.mjs": BOTH_WAYS,
    "use.mts": TYPED_USE,
    "use.cts": TYPED_USE,
  }));
});

test("import and require give one copy, which loads no CLI, server or database driver", () => {
  const { loaded, ...rest } = JSON.parse(
    execFileSync(process.execPath, ["both.mjs"], { cwd: project, encoding: "utf8" }),
  );
  expect(rest).toEqual({ decision: "allow", isOneCopy: true });
  expect(
    loaded.filter((name) => /dist.cli|lib-(pg|hono|modelcontextprotocol)|sqlite|NativeModule https?$/.test(name)),
  ).toEqual([]);
  expect(readFileSync(join(dist, "index.cjs"), "utf8").includes("CommanderError")).toBe(false);
});

test.each([
  ["node16", "node16"],
  ["preserve", "bundler"],
])("its types compile under %s and %s with no other package", (module, resolution) => {
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--target", "es2022"];
  const args = [...tsc, "--module", module, "--moduleResolution", resolution, "use.mts", "use.cts"];
  const { stdout, status } = spawnSync(process.execPath, args, { cwd: project, encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
