import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { REMIT, scratchEnv, scratchFolder } from "../support/cli.ts";

function expectTheLoop(interpreter, script) {
  const output = execFileSync(interpreter, [script, process.execPath, REMIT], { env: scratchEnv(), encoding: "utf8" });
  expect(output.trim().split("\n")).toEqual([
    "tools: delete_database, read_status, restart_service",
    'read_status: ran: {"service":"api","healthy":false}',
    expect.stringMatching(/^restart_service: needs_approval: /),
    expect.stringMatching(/^shell: deny: There is no such tool/),
  ]);
}

test("the TypeScript loop runs only what is allowed", () => {
  const outfile = join(scratchFolder(), "agent.mjs");
  buildSync({ entryPoints: ["examples/agent-loop/agent.ts"], outfile, format: "esm" });
  expectTheLoop(process.execPath, outfile);
});

test.skipIf(spawnSync("python3", ["--version"]).status !== 0)("so does the Python loop (needs python3)", () => {
  expectTheLoop("python3", "examples/agent-loop/agent.py");
});
