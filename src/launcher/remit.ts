#!/usr/bin/env node
// The npm package's `remit`.
import { existsSync, mkdirSync } from "node:fs";
import { bundleLoader } from "./bundles.ts";
import { CACHE_FOLDER, packageFolder } from "./folder.ts";

/** Whoever makes the folder fills it, so this happens once for each Node, and never in a read-only package. */
function warmUpOnce(): void {
  try {
    mkdirSync(CACHE_FOLDER);
  } catch {
    return;
  }
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  spawnSync(process.execPath, [`${__dirname}/warm-up.cjs`], { stdio: "ignore", timeout: 10_000 });
}

if (!existsSync(CACHE_FOLDER)) process.on("exit", warmUpOnce);
bundleLoader(packageFolder).runCommand();
