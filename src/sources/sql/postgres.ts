import pg from "pg";
import { connectionSettings, explained } from "../../store/postgres/connection.ts";
import { REPLY_LIMIT, tooLarge } from "../connection.ts";
import { parseExactly } from "../reply.ts";
import { type ColumnType, type Database, Refused, type Table } from "./database.ts";

const CATALOGUE = `
  select n.nspname as schema, c.relname as table, pg_table_is_visible(c.oid) as visible, a.attname as column,
    coalesce(b.typname, t.typname) as type, t.typcategory as category, array_position(i.indkey, a.attnum) as key
  from pg_class c
  join pg_namespace n on n.oid = c.relnamespace
  join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  join pg_type t on t.oid = a.atttypid
  left join pg_type b on b.oid = t.typbasetype
  left join pg_index i on i.indrelid = c.oid and i.indisprimary
  where c.relkind in ('r', 'v', 'm', 'p', 'f') and not c.relispartition
    and n.nspname !~ '^(pg_|information_schema$)' and has_schema_privilege(n.oid, 'usage')
    and has_column_privilege(c.oid, a.attnum, 'select')
  order by c.oid, a.attnum`;

const TYPES: Record<string, ColumnType> = {
  int2: "integer",
  int4: "integer",
  int8: "integer",
  float4: "number",
  float8: "number",
  numeric: "exact",
  bool: "boolean",
  uuid: "string",
};
/** Strings, dates, enums, network addresses and intervals: all are written as text and can be ordered. */
const TEXTUAL_CATEGORIES = "SDEIT";

export function openPostgres(url: string, timeout: number): Database {
  const pool = new pg.Pool({
    ...connectionSettings(url),
    max: 8,
    connectionTimeoutMillis: timeout,
    query_timeout: timeout + 1000,
    application_name: "remit",
  });
  // A connection that breaks fails its own query, if it has one, and the pool replaces it.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));

  async function query(text: string, values: readonly unknown[], signal?: AbortSignal) {
    const client = await pool.connect().catch((error) => Promise.reject(explained(error)));
    // The server goes on until its own timeout, but the pool could not end, or serve others, while it waited for that.
    const hangUp = () => void client.end();
    signal?.addEventListener("abort", hangUp);
    try {
      signal?.throwIfAborted();
      await client.query(`begin read only; set local statement_timeout = ${timeout}`);
      const { rows } = await client.query(text, [...values]);
      await client.query("rollback");
      client.release();
      return rows;
    } catch (error) {
      client.release(true);
      throw error instanceof pg.DatabaseError ? new Refused(error.message) : error;
    } finally {
      signal?.removeEventListener("abort", hangUp);
    }
  }

  return {
    async tables() {
      const tables = new Map<string, Table>();
      for (const row of await query(CATALOGUE, [])) {
        const name = row.visible ? row.table : `${row.schema}.${row.table}`;
        const table = tables.get(name) ?? { schema: row.schema, name: row.table, columns: [], key: [] };
        const type = TYPES[row.type] ?? (TEXTUAL_CATEGORIES.includes(row.category) ? "string" : "opaque");
        const key = row.key === null ? table.key : [...table.key, row.column];
        tables.set(name, { ...table, columns: [...table.columns, { name: row.column, type }], key });
      }
      return tables;
    },
    placeholder: (position) => `$${position}`,
    async rows(statement, values, signal) {
      // The server writes the JSON, which keeps dates as stored, and it stops sending rows past the limit.
      const rows = await query(
        `select case when sum(octet_length(json)) over (rows unbounded preceding) <= ${REPLY_LIMIT} then json end as json
         from (select row_to_json(r.*)::text as json from (${statement}) r) rows`,
        values,
        signal,
      );
      if (rows.some(({ json }) => json === null)) throw tooLarge(REPLY_LIMIT);
      return rows.map(({ json }) => parseExactly(json));
    },
    close: () => pool.end(),
  };
}
