import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "remit-check-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A new folder outside the checkout, which goes when the check ends. */
export const scratchFolder = () => mkdtempSync(join(scratch, "f-"));

/** Runs a command that must succeed, and gives what it wrote. */
export function succeed([command, ...args], options = {}) {
  const { status, error, stdout, stderr } = spawnSync(command, args, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    ...options,
  });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${error ?? ""}${stdout ?? ""}${stderr ?? ""}`);
  return { stdout, stderr };
}

export async function step(name, work) {
  const note = await work();
  console.log(`ok  ${name}${note ? `: ${note}` : ""}`);
}

export const linesOf = (text) => text.split("\n").filter((line) => line.trim() !== "");
