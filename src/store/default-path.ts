import { join, resolve } from "node:path";

/** Where Remit keeps the shared state, the service token and the webhook secret. Throws if the user has no home. */
export function stateFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA, HOME } = process.env;
  const isWindows = process.platform === "win32";
  const home = () => (!isWindows && HOME) || process.getBuiltinModule("node:os").homedir();
  return resolve(XDG_STATE_HOME || (isWindows && LOCALAPPDATA) || join(home(), ".local", "state"), "remit");
}

/** The state folder, unless the user has no home, as in a bare container. */
export function stateFolderIfAny(): string[] {
  try {
    return [stateFolder()];
  } catch {
    return [];
  }
}

/** The SQLite file that commands share when none is named. */
export function defaultStatePath(): string {
  return join(stateFolder(), "remit.db");
}
