import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchEnv, scratchFolder } from "../support/cli.ts";
import { blocksIn } from "./manual.ts";

/** What the examples take from the reader's own program. */
const GIVEN = `
declare const gate: import("remit-gate").Gate, caller: import("remit-gate").Caller;
declare const createPermitVerifier: typeof import("remit-gate").createPermitVerifier;
declare const run: string, text: string, permit: string, publicKey: string, approvalId: string;
declare const request: { tool: string };
declare const messages: import("ai").ModelMessage[];
declare const handlers: any, model: any, args: any, pay: any, pool: any;`;

/** Plain JavaScript leaves its parameters untyped. */
const IMPLICIT_ANY = "TS7006";

const examples = blocksIn("js", "ts");

test("the examples agree with the library's types", { timeout: 180_000 }, () => {
  const project = scratchFolder({
    ...Object.fromEntries(examples.map(({ place, code }) => [`${place.replace(/\W/g, "-")}.ts`, code])),
    "given.d.ts": GIVEN,
    "tsconfig.json": {
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: {
        moduleDetection: "force",
        noUnusedLocals: false,
        noUnusedParameters: false,
        paths: { "remit-gate": [join(ROOT, "src/index.ts")], "remit-gate/*": [join(ROOT, "src/adapters/*.ts")] },
      },
      include: ["*.ts", join(ROOT, "src/raw-text.d.ts")],
    },
  });
  symlinkSync(join(ROOT, "node_modules"), join(project, "node_modules"));
  const tsc = spawnSync(join(ROOT, "node_modules/.bin/tsc"), ["--listFiles"], { cwd: project, encoding: "utf8" });
  expect(tsc.stdout.match(/docs-[\w-]+\.ts$/gm)?.length).toBeGreaterThan(5);
  expect(tsc.stdout.split("\n").filter((line) => /error TS/.test(line) && !line.includes(IMPLICIT_ANY))).toEqual([]);
});

test("the library's first example prints what it says", () => {
  const { code } = examples.find(({ page }) => page === "docs/library.md");
  const settings = { cwd: ROOT, env: scratchEnv(), input: code, encoding: "utf8" } as const;
  const printed = execFileSync(process.execPath, ["--input-type=module"], settings);
  expect(code).toContain(`// ${printed}`);
});
