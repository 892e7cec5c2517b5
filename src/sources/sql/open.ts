import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import type { SqlSettings } from "../../policy/source-shape.ts";
import { isPostgres } from "../../store/open.ts";
import { type Connection, defineEach, type Opening } from "../connection.ts";
import { dataReply, errorReply } from "../reply.ts";
import { Secrets } from "../secrets.ts";
import { fill } from "../values.ts";
import { type Database, Refused, type Table } from "./database.ts";
import { buildSelect, defineRead, type Read } from "./read-tool.ts";

const DEFAULT_LIMIT = 100;

export async function openSql(settings: SqlSettings, opening: Opening): Promise<Connection> {
  const database = await openDatabase(settings.url, opening);
  const limit = settings.limit ?? DEFAULT_LIMIT;
  return {
    async discover(_signal, wanted) {
      const live = await database.tables();
      const define = (name: string) => defineRead({ ...listedPart(live, name, settings.tables?.[name]), limit });
      const names = settings.tables ? Object.keys(settings.tables) : [...live.keys()];
      return defineEach(
        names.map((name) => [`read_${name}`, name]),
        define,
        wanted,
      );
    },
    async call(call) {
      const select = buildSelect(call.definition.call as Read, call.arguments, database.placeholder);
      try {
        const rows = await database.rows(select.statement, select.values, call.signal);
        return dataReply({ rows: rows.slice(0, select.limit), more: rows.length > select.limit });
      } catch (error) {
        if (error instanceof Refused) return errorReply(`The database refused the query: ${error.message}`);
        throw error;
      }
    },
    close: () => database.close(),
  };
}

async function openDatabase(setting: string, { folder, timeout }: Opening): Promise<Database> {
  // No row or error repeats the password, so rows are not searched for it: a match would only garble them.
  const address = fill("url", setting, new Secrets());
  if (isPostgres(address)) return (await import("./postgres.ts")).openPostgres(address, timeout);
  const path = resolve(folder, address.replace(/^(sqlite|file):(\/\/)?/, ""));
  if (existsSync(path)) return (await import("./sqlite.ts")).openSqlite(path);
  // Anything but a plain path may be another database's connection string, with its password.
  const isPlain = /^[\w ./-]+$/.test(address);
  throw new Error(isPlain ? `there is no file ${path}` : "its address is neither a SQLite file nor a postgres:// URL");
}

function listedPart(live: ReadonlyMap<string, Table>, name: string, listed: readonly string[] | undefined): Table {
  const table = live.get(name);
  if (!table) throw new Error(`there is no table ${quote(name)}. ${suggest(name, live.keys()) ?? ""}`.trim());
  if (!listed) return table;
  const known = table.columns.map((column) => column.name);
  const missing = listed.find((column) => !known.includes(column));
  if (missing) throw new Error(`there is no column ${quote(missing)}. ${suggest(missing, known) ?? ""}`.trim());
  if (listed.length === 0) throw new Error("no column is listed");
  return { ...table, columns: table.columns.filter((column) => listed.includes(column.name)) };
}
