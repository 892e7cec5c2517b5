// Makes the code caches. Without arguments it runs itself on each rehearsal; with some, it is `remit`, and saves on
// exit what V8 compiled.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundleLoader } from "./bundles.ts";
import { CACHE_FOLDER, packageFolder } from "./folder.ts";
import { POLICY, rehearsals } from "./rehearsals.ts";

function rehearse(): void {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const folder = mkdtempSync(join(tmpdir(), "remit-warm-up-"));
  writeFileSync(join(folder, "policy.json"), JSON.stringify(POLICY, null, 2));
  for (const { args, lines } of rehearsals(folder)) {
    const { status } = spawnSync(process.execPath, [...process.execArgv, __filename, ...args], {
      input: lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
      cwd: folder,
      env: { HOME: folder, USERPROFILE: folder },
      stdio: ["pipe", "ignore", "inherit"],
    });
    if (status !== 0) process.exitCode = 1;
  }
  rmSync(folder, { recursive: true });
}

function runAndSave(): void {
  const loader = bundleLoader(packageFolder);
  process.on("exit", () => {
    mkdirSync(CACHE_FOLDER, { recursive: true });
    for (const { name, bytes } of loader.caches()) {
      const path = join(CACHE_FOLDER, `${name}.v8`);
      // Another process may be starting, and must not read half a file.
      writeFileSync(`${path}.${process.pid}`, bytes);
      renameSync(`${path}.${process.pid}`, path);
    }
  });
  loader.runCommand();
}

if (process.argv.length > 2) runAndSave();
else rehearse();
