import { join } from "node:path";
import { UserError } from "../core/user-error.ts";
import type { Store, StoreOptions } from "./store.ts";

/** Opens `memory`, a SQLite path or a PostgreSQL URL. A store that cannot be opened is a `UserError`. */
export async function openStore(state: string, _options: StoreOptions = {}): Promise<Store> {
  throw new UserError(`Cannot open the state ${state}: no store handles it.`);
}

/** The SQLite file that commands share when none is named. */
export function defaultStatePath(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  const named = XDG_STATE_HOME || (process.platform === "win32" && LOCALAPPDATA);
  return join(named || join(process.getBuiltinModule("node:os").homedir(), ".local", "state"), "remit", "remit.db");
}
