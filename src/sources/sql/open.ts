import { resolve } from "node:path";
import { quote } from "../../core/text.ts";
import { suggest } from "../../policy/problem.ts";
import type { SqlSettings } from "../../policy/source-shape.ts";
import { type Connection, defineEach, type Opening } from "../connection.ts";
import { dataReply, errorReply } from "../reply.ts";
import { Secrets } from "../secrets.ts";
import { fill } from "../values.ts";
import { type Database, Refused, type Table } from "./database.ts";
import { buildSelect, defineRead, type Read } from "./read-tool.ts";

const DEFAULT_LIMIT = 100;

export async function openSql(settings: SqlSettings, opening: Opening): Promise<Connection> {
  // No row or error repeats the password, so rows are not searched for it: a match would only garble them.
  const database = await openDatabase(fill("url", settings.url, new Secrets()), opening);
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
        const rows = await database.rows(select.statement, select.values);
        return dataReply({ rows: rows.slice(0, select.limit), more: rows.length > select.limit });
      } catch (error) {
        if (error instanceof Refused) return errorReply(`The database refused the query: ${error.message}`);
        throw error;
      }
    },
    close: () => database.close(),
  };
}

async function openDatabase(address: string, opening: Opening): Promise<Database> {
  if (/^postgres(ql)?:\/\//.test(address))
    return (await import("./postgres.ts")).openPostgres(address, opening.timeout);
  const path = address.replace(/^(sqlite|file):(\/\/)?/, "");
  if (path.includes("://")) throw new Error("its address is neither a SQLite file nor a postgres:// URL");
  return (await import("./sqlite.ts")).openSqlite(resolve(opening.folder, path));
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
