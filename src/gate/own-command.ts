import { realpathSync } from "node:fs";
import { once } from "../core/once.ts";

export const isBinary = once(() => process.getBuiltinModule("node:sea").isSea());

/** The command that starts this very Remit, whatever `PATH` holds later. */
export function remitCommand(): string[] {
  return isBinary() ? [process.execPath] : [process.execPath, realpathSync(process.argv[1] ?? "")];
}
