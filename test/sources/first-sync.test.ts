import { expect, test } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";

test("a first sync that fails shows the server's cause, and does not advise another", () => {
  const policy = {
    version: 1,
    classes: { read: { decision: "allow" } },
    sources: { files: { mcp: { command: process.execPath, args: ["mistyped.js"] } } },
    tools: { read_file: { class: "read", source: "files" } },
  };
  const { status, stdout, stderr } = remit(["sync"], { cwd: scratchFolder({ "policy.json": policy }) });
  expect(status).toBe(1);
  expect(stdout + stderr).toMatch(/Cannot find module .*mistyped\.js/);
  expect(stdout + stderr).not.toContain("Run `remit sync`");
});
