import { messageOf, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { openDatabase } from "../store/open.ts";
import { FileSource } from "./file-source.ts";
import type { LogSource } from "./source.ts";
import { SqlSource } from "./sql-source.ts";

/** The log of a SQLite or PostgreSQL state, or a file that `--audit` wrote. */
export type LogPlace = { readonly state: string } | { readonly file: string };

export async function openLog(place: LogPlace): Promise<LogSource> {
  if ("file" in place) {
    try {
      return new FileSource(place.file);
    } catch (error) {
      throw new UserError(visible(`Cannot read the audit log ${place.file}: ${messageOf(error)}`));
    }
  }
  if (place.state === "memory") {
    throw new UserError("The memory state keeps no log. Name the file that `--audit` wrote, or another `--state`.");
  }
  return new SqlSource(await openDatabase(place.state));
}
