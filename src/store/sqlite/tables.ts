import type { Name } from "../sql/names.ts";
import type { CallRow, Changes, EntryRow, StoredRows } from "../sql/rows.ts";
import type { SqliteDatabase } from "./database.ts";

const ENTRIES = "FROM remit_entries WHERE kind = ? AND owner = ? AND expires > ?";
const ONE_ENTRY = `SELECT value ${ENTRIES} AND key = ?`;
const FEW_ANSWERS = 32;
const LOOKS_BEFORE_LISTING = 4;
const ANSWERED_KEYS = `SELECT DISTINCT key FROM remit_entries WHERE kind = 'answered' LIMIT ${FEW_ANSWERS + 1}`;
const CALLS = "SELECT value FROM remit_calls WHERE owner = ? AND run = ? AND expires > ?";

export function readRows(database: SqliteDatabase, now: number): Omit<StoredRows, "nextExecution"> {
  const all = <Row>(sql: string, ...values: (string | number)[]) => database.statement(sql).all(...values) as Row[];
  const mayBeAnswered = answeredFilter(() => all<Pick<EntryRow, "key">>(ANSWERED_KEYS).map(({ key }) => key));
  return {
    entry({ kind, owner, key }) {
      if (kind === "answered" && !mayBeAnswered(key)) return undefined;
      return database.statement(ONE_ENTRY).get(kind, owner, now, key)?.value as string | undefined;
    },
    entries: ({ kind, owner }) => all<EntryRow>(`SELECT key, value ${ENTRIES} ORDER BY serial`, kind, owner, now),
    calls({ owner, run, execution, id }) {
      if (execution !== undefined) return all<CallRow>(`${CALLS} AND execution = ?`, owner, run, now, execution);
      if (id !== undefined) return all<CallRow>(`${CALLS} AND id = ? ORDER BY execution`, owner, run, now, id);
      return all<CallRow>(`${CALLS} ORDER BY execution`, owner, run, now);
    },
  };
}

/** Each call that needs approval looks for an answer, and few have one. So a batch lists those once, if they are few. */
function answeredFilter(listKeys: () => Name[]): (key: Name) => boolean {
  let looks = 0;
  let keys: Set<Name> | undefined;
  return (key) => {
    if (++looks === LOOKS_BEFORE_LISTING) keys = new Set(listKeys());
    return keys === undefined || keys.size > FEW_ANSWERS || keys.has(key);
  };
}

export function writeChanges(database: SqliteDatabase, changes: Changes): void {
  const run = (sql: string, ...values: (string | number)[]) => database.statement(sql).run(...values);
  for (const { kind, owner } of changes.cleared) {
    run("DELETE FROM remit_entries WHERE kind = ? AND owner = ?", kind, owner);
  }
  for (const { kind, owner, key } of changes.deleted) {
    run("DELETE FROM remit_entries WHERE kind = ? AND owner = ? AND key = ?", kind, owner, key);
  }
  putEntries(database, "remit_entries", changes.put);
  for (const address of changes.dropped) {
    run("DELETE FROM remit_calls WHERE owner = ? AND run = ?", address.owner, address.run);
  }
  addCalls(database, "remit_calls", changes.added);
  for (const { execution, owner, value } of changes.updated) {
    run("UPDATE remit_calls SET value = ? WHERE execution = ? AND owner = ?", value, execution, owner);
  }
}

export function putEntries(database: SqliteDatabase, table: string, rows: readonly EntryRow[]): void {
  database.insert(`REPLACE INTO ${table} (kind, owner, key, expires, weight, value)`, rows, (row) => [
    row.kind,
    row.owner,
    row.key,
    row.expires,
    row.weight,
    row.value,
  ]);
}

// `OR FAIL` spares SQLite a journal for undoing the one statement. A failure undoes the whole transaction anyway.
export function addCalls(database: SqliteDatabase, table: string, rows: readonly CallRow[]): void {
  database.insert(`INSERT OR FAIL INTO ${table}`, rows, (row) => [
    row.execution,
    row.owner,
    row.run,
    row.id,
    row.expires,
    row.weight,
    row.value,
  ]);
}

export function addRecords(database: SqliteDatabase, lines: readonly string[], after: number): void {
  database.insert("INSERT OR FAIL INTO remit_audit (seq, record)", lines, (line, index) => [after + index + 1, line]);
}
