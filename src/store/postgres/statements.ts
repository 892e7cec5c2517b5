import type { Changes } from "../sql/rows.ts";

const SHELF = "kind text, owner text";
const RUN = "owner text, run text";
const CONTENT = "expires float8, weight integer, value text";

/** Rows as a table inside a statement. Statements that are sent together cannot take parameters. */
export function tableOf(rows: readonly object[], columns: string): string {
  // Dollar quoting leaves the text as it is. In JSON a dollar sign can only be in a string, where it has an escape.
  return `json_to_recordset($$${JSON.stringify(rows).replaceAll("$", "\\u0024")}$$) AS given (${columns})`;
}

export function writeChanges({ cleared, deleted, put, dropped, added, updated }: Changes): string[] {
  const entries = "(e.kind, e.owner) = (given.kind, given.owner)";
  const calls = "(c.owner, c.run) = (given.owner, given.run)";
  return [
    cleared.length > 0 && `DELETE FROM remit_entries e USING ${tableOf(cleared, SHELF)} WHERE ${entries}`,
    deleted.length > 0 &&
      `DELETE FROM remit_entries e USING ${tableOf(deleted, `${SHELF}, key text`)} WHERE ${entries} AND e.key = given.key`,
    put.length > 0 && putEntries(put),
    dropped.length > 0 && `DELETE FROM remit_calls c USING ${tableOf(dropped, RUN)} WHERE ${calls}`,
    added.length > 0 && addCalls(added),
    updated.length > 0 &&
      `UPDATE remit_calls c SET value = given.value FROM ${tableOf(updated, `${RUN}, execution bigint, value text`)}
       WHERE c.execution = given.execution AND c.owner = given.owner`,
  ].filter((statement) => statement !== false);
}

export function putEntries(rows: Changes["put"]): string {
  return `INSERT INTO remit_entries (kind, owner, key, expires, weight, value)
    SELECT * FROM ${tableOf(rows, `${SHELF}, key text, ${CONTENT}`)}
    ON CONFLICT (kind, owner, key) DO UPDATE
    SET serial = excluded.serial, expires = excluded.expires, weight = excluded.weight, value = excluded.value`;
}

export function addCalls(rows: Changes["added"]): string {
  return `INSERT INTO remit_calls SELECT * FROM ${tableOf(rows, `execution bigint, ${RUN}, id text, ${CONTENT}`)}`;
}

export function addRecords(rows: readonly { chain: number; seq: number; record: string }[]): string {
  return `INSERT INTO remit_audit (chain, seq, record) SELECT * FROM ${tableOf(rows, "chain integer, seq bigint, record text")}`;
}
