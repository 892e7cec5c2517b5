import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";

/** Writes the library's declarations twice: TypeScript takes their module system from the nearest package.json. */
export function buildTypes() {
  const tsc = "node_modules/typescript/bin/tsc";
  execFileSync(process.execPath, [tsc, "--project", "tsconfig.types.json"], { stdio: "inherit" });
  cpSync("dist/types/esm", "dist/types/cjs", { recursive: true });
  writeFileSync("dist/types/cjs/package.json", '{ "type": "commonjs" }\n');
}
