import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";

/** The shared libraries that a Linux program links, its loader included. */
export function linkedLibraries(program) {
  return execFileSync("ldd", [program], { encoding: "utf8" }).match(/\/\S+/g);
}

/** Copies files to the same paths under another root, with links replaced by what they name. */
export function copyUnder(root, paths) {
  for (const path of new Set(paths)) cpSync(path, join(root, path), { recursive: true, dereference: true });
}
