// Builds dist/. With --no-types it leaves out the declarations, which take longest.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { buildBundles } from "./build/bundles.mjs";
import { notices } from "./build/notices.mjs";
import { buildTypes } from "./build/types.mjs";
import "./generate-meta-schemas.mjs";

const BINARIES = ["remit", "remit.exe", "release"];

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (!BINARIES.includes(name)) rmSync(`dist/${name}`, { recursive: true });

writeFileSync("dist/NOTICES.txt", notices(await buildBundles()));
if (!process.argv.includes("--no-types")) buildTypes();
try {
  execFileSync(process.execPath, ["dist/warm-up.cjs"], { stdio: "inherit" });
} catch {
  console.warn("The warm-up failed, so the command will start more slowly.");
}
