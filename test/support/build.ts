import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    scratchRoot: string;
  }
}

/** Vitest's global setup. Tests run the command as it ships, so it is built first. */
export default function setUp(project: TestProject) {
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
  const scratchRoot = mkdtempSync(join(tmpdir(), "remit-"));
  project.provide("scratchRoot", scratchRoot);
  return () => rmSync(scratchRoot, { recursive: true, force: true });
}
