import { join } from "node:path";

/** The SQLite file that commands share when none is named. */
export function defaultStatePath(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  const named = XDG_STATE_HOME || (process.platform === "win32" && LOCALAPPDATA);
  return join(named || join(process.getBuiltinModule("node:os").homedir(), ".local", "state"), "remit", "remit.db");
}
