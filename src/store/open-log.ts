import { FileSource } from "../audit/file-source.ts";
import type { LogSource } from "../audit/source.ts";
import { messageOf, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { openDatabase } from "./open.ts";
import { SqlSource } from "./sql/log-source.ts";

/** The log of a SQLite or PostgreSQL state, or a file that `--audit` wrote. */
export type LogPlace = { readonly state: string } | { readonly file: string };

export async function openLog(place: LogPlace): Promise<LogSource> {
  if ("file" in place) return openLogFile(place.file);
  if (place.state === "memory") {
    throw new UserError("The memory state keeps no log. Name the file that `--audit` wrote, or another `--state`.");
  }
  return new SqlSource(await openDatabase(place.state));
}

async function openLogFile(path: string): Promise<LogSource> {
  let source: FileSource;
  try {
    source = new FileSource(path);
  } catch (error) {
    throw new UserError(visible(`Cannot read the audit log ${path}: ${messageOf(error)}`));
  }
  // Read as lines, a state would look like a log that was tampered with.
  if (!source.startsWith("SQLite format 3\0")) return source;
  await source.close();
  return openLog({ state: path });
}
