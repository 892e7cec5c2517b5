import { statSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./measure.mjs";

const changed = (name) => statSync(join(ROOT, "dist", name), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The single binary as a command. It is built first if it is older than the bundles. */
export function binaryCommand() {
  if (changed("remit") < changed("cli.cjs"))
    run([process.execPath, "scripts/build-binary.mjs"], { cwd: ROOT, env: process.env });
  return [join(ROOT, "dist/remit")];
}
