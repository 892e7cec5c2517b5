import { join, resolve } from "node:path";

const IS_WINDOWS = process.platform === "win32";

/** `node:os` reads the same variable, but takes time to load. Throws if the user has no home. */
export function homeFolder(): string {
  return (!IS_WINDOWS && process.env.HOME) || process.getBuiltinModule("node:os").homedir();
}

/** Where Remit keeps the shared state, the service token and the webhook secret. Throws if the user has no home. */
export function stateFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  return resolve(XDG_STATE_HOME || (IS_WINDOWS && LOCALAPPDATA) || join(homeFolder(), ".local", "state"), "remit");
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
