import type { Json } from "../../core/json.ts";
import { messageOf } from "../../core/text.ts";
import { sqliteDriver } from "../../store/sqlite/driver.ts";
import { REPLY_LIMIT, tooLarge } from "../connection.ts";
import { type ColumnType, type Database, Refused } from "./database.ts";

/** The driver is synchronous, so a wait for a writer holds up every other call too. */
const BUSY_TIMEOUT = 1000;

/** SQLite's own rules for a column's affinity, then the names that people give to flags and dates. */
const TYPES: [RegExp, ColumnType][] = [
  [/int/i, "integer"],
  [/char|clob|text/i, "string"],
  [/blob/i, "opaque"],
  [/real|floa|doub|dec|num/i, "number"],
  [/bool/i, "integer"],
];

export function openSqlite(path: string): Database {
  const database = new (sqliteDriver().DatabaseSync)(path, { readOnly: true });
  database.exec(`pragma busy_timeout = ${BUSY_TIMEOUT}`);

  function columnsOf(table: string) {
    try {
      return database.prepare("select name, type, pk from pragma_table_xinfo(?) where hidden != 1").all(table);
    } catch {
      // A broken view, or a virtual table whose module is not loaded here.
      return [];
    }
  }

  return {
    async tables() {
      const listed = database.prepare(
        "select name from sqlite_schema where type in ('table', 'view') and name not glob 'sqlite_*'",
      );
      const tables = listed.all().map((row) => {
        const name = String(row.name);
        const found = columnsOf(name);
        const columns = found.map((column) => ({
          name: String(column.name),
          type: TYPES.find(([pattern]) => pattern.test(String(column.type)))?.[1] ?? "untyped",
        }));
        return { name, columns, key: found.filter(({ pk }) => pk).map((column) => String(column.name)) };
      });
      return new Map(tables.filter(({ columns }) => columns.length > 0).map((table) => [table.name, table]));
    },
    placeholder: () => "?",
    async rows(statement, values) {
      const rows: Json[] = [];
      let size = 0;
      try {
        const prepared = database.prepare(statement);
        prepared.setReadBigInts(true);
        // A JavaScript number is bound as a real, which a text column would compare as "7.0".
        const bound = values.map((value) =>
          typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value) : value,
        );
        for (const row of prepared.iterate(...bound)) {
          const entries = Object.entries(row).map(([name, value]) => [name, toJson(value)] as const);
          size += entries.reduce((sum, [, value]) => sum + String(value).length, 0);
          if (size > REPLY_LIMIT) break;
          rows.push(Object.fromEntries(entries));
        }
      } catch (error) {
        throw new Refused(messageOf(error));
      }
      if (size > REPLY_LIMIT) throw tooLarge(REPLY_LIMIT);
      return rows;
    },
    close: async () => database.close(),
  };
}

function toJson(value: null | number | bigint | string | Uint8Array): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}
