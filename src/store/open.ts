import { resolve } from "node:path";
import { openAuditFile } from "../audit/file-log.ts";
import type { AuditSink } from "../audit/sink.ts";
import { messageOf, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { MemoryStore } from "./memory/store.ts";
import { PostgresDatabase } from "./postgres/database.ts";
import { PostgresStore } from "./postgres/store.ts";
import type { Database } from "./sql/database.ts";
import { SqliteDatabase, type SqliteOptions } from "./sqlite/database.ts";
import { SqliteStore } from "./sqlite/store.ts";
import type { Store, StoreOptions } from "./store.ts";

/** Opens `memory`, a SQLite path or a PostgreSQL URL. A store that cannot be opened is a `UserError`. */
export async function openStore(state: string, options: StoreOptions = {}): Promise<Store> {
  const { auditFile } = options;
  const log = auditFile === undefined ? undefined : openAuditFile(auditFile);
  try {
    return await openWithLog(state, options, log);
  } catch (error) {
    log?.close();
    throw error;
  }
}

async function openWithLog(state: string, options: StoreOptions, log: AuditSink | undefined): Promise<Store> {
  if (state === "memory") return new MemoryStore(options, log);
  if (isPostgres(state)) return new PostgresStore(await openPostgres(state, options), options, log);
  const database = await openSqlite(state, options);
  try {
    return new SqliteStore(database, options, log);
  } catch (error) {
    await database.close();
    throw cannotOpen(database.location, error);
  }
}

/** The tables of a store that already exists. */
export function openDatabase(state: string): Promise<Database> {
  const options = { mustExist: true, mayBeReadOnly: true };
  return isPostgres(state) ? openPostgres(state, options) : openSqlite(state, options);
}

export function isPostgres(state: string): boolean {
  return /^postgres(ql)?:\/\//i.test(state);
}

/** False for `memory`, a URL, and what was meant as one of these and would make an oddly named file. */
export function isFilePath(state: string): boolean {
  return !/^(memory|\s*|:memory:|\s*([\w+]{2,}:\/|file:|sqlite3?:).*)$/s.test(state);
}

export async function openSqlite(path: string, options: SqliteOptions): Promise<SqliteDatabase> {
  // A URL may hold a password, so it is not repeated.
  if (!isFilePath(path)) {
    throw new UserError("The state must be `memory`, the path of a SQLite file, or a postgres:// URL.");
  }
  try {
    return new SqliteDatabase(path, options);
  } catch (error) {
    throw cannotOpen(resolve(path), error);
  }
}

export async function openPostgres(url: string, options: StoreOptions): Promise<PostgresDatabase> {
  let database: PostgresDatabase | undefined;
  try {
    database = new PostgresDatabase(url, options);
    await database.setUp(options.mustExist);
    return database;
  } catch (error) {
    await database?.close();
    throw cannotOpen(database?.location ?? "at the PostgreSQL URL", error);
  }
}

function cannotOpen(location: string, cause: unknown): UserError {
  return new UserError(visible(`Cannot open the state ${location}: ${messageOf(cause)}`), { cause });
}
