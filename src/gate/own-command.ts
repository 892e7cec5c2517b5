import { realpathSync } from "node:fs";

/** The command that starts this very Remit, whatever `PATH` holds later. */
export function remitCommand(): string[] {
  const isBinary = process.getBuiltinModule("node:sea").isSea();
  return isBinary ? [process.execPath] : [process.execPath, realpathSync(process.argv[1] ?? "")];
}
