import { statSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import type { Json } from "../../core/json.ts";
import { messageOf } from "../../core/text.ts";
import { sqliteDriver } from "../../store/sqlite/driver.ts";
import { REPLY_LIMIT } from "../connection.ts";
import type { Bound, ColumnType, Table } from "./database.ts";

export interface Query {
  readonly statement: string;
  readonly values: readonly Bound[];
}

export type Answer = { readonly rows: Json[] } | { readonly refused: string } | { readonly isTooLarge: true };

/** Discovery runs in Remit's own thread, where a wait for a writer holds up every other call too. */
const BUSY_TIMEOUT = 1000;

/** SQLite's own rules for a column's affinity, then the names that people give to flags and dates. */
const TYPES: [RegExp, ColumnType][] = [
  [/int/i, "integer"],
  [/char|clob|text/i, "string"],
  [/blob/i, "opaque"],
  [/real|floa|doub|dec|num/i, "number"],
  [/bool/i, "integer"],
];

export function tablesIn(path: string): Map<string, Table> {
  const database = openToRead(path);
  try {
    const tables = database
      .prepare("select name from sqlite_schema where type in ('table', 'view') and name not glob 'sqlite_*'")
      .all()
      .map(({ name }) => describeTable(database, String(name)));
    return new Map(tables.filter(({ columns }) => columns.length > 0).map((table) => [table.name, table]));
  } finally {
    database.close();
  }
}

/** Gives a function that answers queries on one file. It blocks for as long as a query takes. */
export function queryAnswerer(path: string): (query: Query) => Answer {
  let opened: { readonly inode: bigint; readonly database: DatabaseSync } | undefined;
  return (query) => {
    try {
      // SQLite would go on reading a file that another has replaced.
      const inode = statSync(path, { bigint: true }).ino;
      if (opened?.inode !== inode) {
        opened?.database.close();
        opened = undefined;
      }
      opened ??= { inode, database: openToRead(path) };
      return select(opened.database, query);
    } catch (error) {
      return { refused: messageOf(error) };
    }
  };
}

function openToRead(path: string): DatabaseSync {
  const database = new (sqliteDriver().DatabaseSync)(path, { readOnly: true });
  database.exec(`pragma busy_timeout = ${BUSY_TIMEOUT}`);
  return database;
}

function select(database: DatabaseSync, { statement, values }: Query): Answer {
  const prepared = database.prepare(statement);
  prepared.setReadBigInts(true);
  // A JavaScript number is bound as a real, which a text column would compare as "7.0".
  const bound = values.map((value) =>
    typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value) : value,
  );
  const rows: Json[] = [];
  let size = 0;
  for (const row of prepared.iterate(...bound)) {
    const entries = Object.entries(row).map(([name, value]) => [name, toJson(value)] as const);
    size += entries.reduce((sum, [, value]) => sum + String(value).length, 0);
    if (size > REPLY_LIMIT) return { isTooLarge: true };
    rows.push(Object.fromEntries(entries));
  }
  return { rows };
}

function describeTable(database: DatabaseSync, name: string): Table {
  const found = columnsOf(database, name);
  const columns = found.map((column) => ({
    name: String(column.name),
    type: TYPES.find(([pattern]) => pattern.test(String(column.type)))?.[1] ?? "untyped",
  }));
  return { name, columns, key: found.filter(({ pk }) => pk).map((column) => String(column.name)) };
}

function columnsOf(database: DatabaseSync, table: string) {
  try {
    return database.prepare("select name, type, pk from pragma_table_xinfo(?) where hidden != 1").all(table);
  } catch {
    // A broken view, or a virtual table whose module is not loaded here.
    return [];
  }
}

function toJson(value: null | number | bigint | string | Uint8Array): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}
