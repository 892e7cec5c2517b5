import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { REMIT, ROOT, scratchEnv } from "../support/cli.ts";

const READ_ONLY = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", "--die-with-parent"];
const hasBwrap = spawnSync("bwrap", [...READ_ONLY, "true"]).status === 0;

test.skipIf(!hasBwrap)("on a read-only disk, serve says why it has no token, and what to do (needs bwrap)", () => {
  const options = { cwd: ROOT, env: scratchEnv(), encoding: "utf8", timeout: 30_000 } as const;
  const { status, stderr } = spawnSync("bwrap", [...READ_ONLY, process.execPath, REMIT, "serve"], options);
  expect(status).toBe(2);
  expect(stderr).toMatch(/service token .*: the file system is read-only\. Set \$REMIT_TOKEN, or .* a volume\./);
});
