import type { Json } from "../../core/json.ts";
import type { EntryKind } from "../../core/state.ts";

export const DEFAULT_TIMEOUT = 5000;

/** The few places where SQLite and PostgreSQL want different words. */
export interface Dialect {
  literal(text: string): string;
  /** The function that gives the position of one text in another. */
  readonly find: string;
  /** The column that orders the whole log. */
  readonly logOrder: string;
  /** Ends a `SELECT` whose rows no one else may change until the commit. */
  readonly forUpdate: string;
  /** Deletes rows that meet a condition, without waiting for any. */
  deleteSome(table: string, condition: string, limit: number): string;
}

export type Query = <Row>(sql: string) => Promise<Row[]>;

/** Plain access to a store's tables, for the work that is off the path of a decision. */
export interface Database {
  readonly location: string;
  readonly dialect: Dialect;
  /** How many chains its log has, numbered from 1. */
  readonly chains: number;
  readonly query: Query;
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function newerSchema(found: number, known: number): Error {
  return new Error(`its schema is version ${found}, and this Remit knows only up to ${known}. Upgrade Remit.`);
}

export async function liveValues(query: Query, kind: EntryKind, now: number): Promise<Json[]> {
  const rows = await query<{ value: string }>(
    `SELECT value FROM remit_entries WHERE kind = '${kind}' AND expires > ${now} ORDER BY serial`,
  );
  return rows.map((row) => JSON.parse(row.value));
}
