import { messageOf, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { openPostgres, openSqlite } from "./open.ts";
import { lockEverything } from "./postgres/locks.ts";
import { addCalls, addRecords, putEntries, tableOf } from "./postgres/statements.ts";
import type { Database, Query } from "./sql/database.ts";
import { fileBacklog } from "./sqlite/backlog.ts";

const PAGE = 1000;

export interface Moved {
  readonly from: string;
  readonly to: string;
  readonly entries: number;
  readonly calls: number;
  readonly records: number;
}

interface Meta {
  readonly secret: string;
  readonly execution: number;
  readonly moved_to: string | null;
}

/**
 * Moves a SQLite state into an unused PostgreSQL one. The file is marked as moved before anything is copied, and no
 * gate decides on it after that, so no approval or budget is ever live in both. A move that failed can be run again.
 */
export async function moveState(path: string, url: string): Promise<Moved> {
  const source = await openSqlite(path, { mustExist: true });
  let target: Database | undefined;
  let marked = false;
  try {
    target = await openPostgres(url, {});
    const [{ schema } = {}] = await target.query<{ schema?: string }>("SELECT current_schema() AS schema");
    const to = `${target.location}${schema === "public" ? "" : ` (schema ${schema})`}`;
    return await target.transaction(async (query) => {
      await query(`SET LOCAL idle_in_transaction_session_timeout = '5min'; ${lockEverything()}`);
      await checkMovable(await metaOf(source.query), query, to);
      await source.query(`UPDATE remit_meta SET moved_to = ${source.dialect.literal(to)} WHERE moved_to IS NULL`);
      const meta = await metaOf(source.query);
      if (meta.moved_to !== to) throw new Error("another move began at the same time.");
      marked = true;
      source.write(() => fileBacklog(source));
      return { from: source.location, to, ...(await copy(source, meta, query)) };
    });
  } catch (error) {
    if (error instanceof UserError) throw error;
    const advice = marked ? " The file takes no more decisions. Run the move again to finish it." : "";
    throw new UserError(visible(`Cannot move ${source.location}: ${messageOf(error)}${advice}`));
  } finally {
    await source.close();
    await target?.close();
  }
}

async function metaOf(query: Query): Promise<Meta> {
  const [meta] = await query<Meta>("SELECT * FROM remit_meta");
  if (!meta) throw new Error("its header row is missing.");
  return meta;
}

async function checkMovable(source: Meta, target: Query, to: string): Promise<void> {
  const isThere = (await metaOf(target)).secret === source.secret;
  if (isThere || (source.moved_to ?? to) !== to) throw new Error(`it was already moved to ${source.moved_to ?? to}.`);
  const used = await target(
    `SELECT WHERE EXISTS (SELECT FROM remit_entries) OR EXISTS (SELECT FROM remit_calls)
       OR EXISTS (SELECT FROM remit_chains WHERE seq > 0) OR (SELECT is_called FROM remit_execution)`,
  );
  if (used.length > 0) throw new Error(`${to} already holds a state, and two cannot be merged.`);
}

async function copy(source: Database, meta: Meta, target: Query) {
  async function copyTable<Row>(table: string, order: string, insert: (rows: Row[]) => string): Promise<number> {
    for (let count = 0, last = 0; ; ) {
      const rows = await source.query<Row & { place: number }>(
        `SELECT *, ${order} AS place FROM ${table} WHERE ${order} > ${last} ORDER BY ${order} LIMIT ${PAGE}`,
      );
      if (rows.length === 0) return count;
      await target(insert(rows));
      count += rows.length;
      last = rows.at(-1)?.place ?? last;
    }
  }
  const counts = {
    entries: await copyTable("remit_entries", "serial", putEntries),
    calls: await copyTable("remit_calls", "execution", addCalls),
    records: await copyTable("remit_audit", "seq", addRecords),
  };
  const chains = await source.query<object>("SELECT * FROM remit_chains");
  await target(
    `UPDATE remit_chains c SET (seq, hash, now, reading) = (given.seq, given.hash, given.now, given.reading)
       FROM ${tableOf(chains, "chain integer, seq bigint, hash text, now float8, reading float8")} WHERE c.chain = given.chain;
     UPDATE remit_meta SET secret = given.secret FROM ${tableOf([meta], "secret text")};
     ALTER SEQUENCE remit_execution RESTART ${Number(meta.execution) + 1}`,
  );
  return counts;
}
