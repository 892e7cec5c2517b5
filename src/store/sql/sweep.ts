import { CALLS_PER_CALLER, type EntryKind, EVICTABLE } from "../../core/state.ts";
import type { Dialect } from "./database.ts";
import type { Changes } from "./rows.ts";

const WRITES_PER_EXPIRY = 64;
const MOST_EVICTED = 100_000;
const CAPS: Partial<Record<EntryKind, number>> = EVICTABLE;

// Each write has a small chance to cause a clean-up. That spreads the cost without a counter, which processes that
// decide only once could not keep, and which gates would have to queue for.

export function writesIn({ put, added }: Changes): number {
  return put.length + added.length;
}

/** The statements that are due to remove expired rows, after so many writes. */
export function expiriesAfter(writes: number, now: number, dialect: Dialect): string[] {
  return isDue(writes, WRITES_PER_EXPIRY) ? expire(now, 4 * Math.max(writes, WRITES_PER_EXPIRY), dialect) : [];
}

/** The statements that are due to hold owners to their caps. */
export function evictionsAfter(changes: Changes, dialect: Dialect): string[] {
  const sweeps: string[] = [];
  for (const { kind, owner, weight } of changes.put) {
    const cap = CAPS[kind];
    if (cap && isDue(weight, cap / 2)) {
      sweeps.push(evict("remit_entries", `kind = '${kind}' AND owner = '${owner}'`, "serial", cap, dialect));
    }
  }
  for (const { owner, weight } of changes.added) {
    if (isDue(weight, CALLS_PER_CALLER / 2)) {
      sweeps.push(evict("remit_calls", `owner = '${owner}'`, "execution", CALLS_PER_CALLER, dialect));
    }
  }
  return [...new Set(sweeps)];
}

function isDue(amount: number, every: number): boolean {
  return Math.random() * every < amount;
}

function expire(now: number, limit: number, dialect: Dialect): string[] {
  // All calls live equally long, so only the first few need a look, and their expiry needs no index.
  const first = (count: number) =>
    `(SELECT execution, expires FROM remit_calls ORDER BY execution LIMIT ${count}) AS oldest`;
  const amongFirst = `(SELECT expires FROM ${first(1)}) <= ${now} AND execution <= (SELECT max(execution) FROM ${first(limit)})`;
  return [
    dialect.deleteSome("remit_entries", `expires <= ${now}`, limit),
    dialect.deleteSome("remit_calls", `${amongFirst} AND expires <= ${now}`, limit),
  ];
}

/** Removes the rows that have a full `cap` of newer ones beside them. */
function evict(table: string, owned: string, age: string, cap: number, dialect: Dialect): string {
  const weighed = `SELECT ${age}, sum(weight) OVER (ORDER BY ${age} DESC) - weight AS newer FROM ${table} WHERE ${owned}`;
  const lastToGo = `SELECT max(${age}) FROM (${weighed}) AS weighed WHERE newer >= ${cap}`;
  return dialect.deleteSome(table, `${owned} AND ${age} <= (${lastToGo})`, MOST_EVICTED);
}
