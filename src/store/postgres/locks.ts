import { sha256 } from "../../core/crypto.ts";
import type { Changes, RunAddress, Shelf } from "../sql/rows.ts";

/** PostgreSQL's table of locks holds some thousands for all sessions. Past this many, one lock stands in for a group. */
const MOST_LOCKS = 600;
const EVERYTHING = "remit";

export const lockEverything = () => `SELECT pg_advisory_xact_lock(${lockId(EVERYTHING)})`;

interface Group {
  /** Whether the lock on the whole group is exclusive. */
  whole: boolean;
  /** Its locked entries, and whether each is exclusive. */
  readonly keys: Map<string, boolean>;
}

/**
 * The advisory locks that a transaction needs, on three levels: the store, a group (a shelf of entries or the calls of
 * a run), and one entry. Each lock comes with shared locks on the levels above it.
 */
export class LockSet {
  readonly #groups = new Map<string, Group>();

  /** Reading an entry shares it with other readers. Reading a whole group keeps everyone else out of it. */
  addRead(address: (Shelf & { readonly key?: string }) | RunAddress): void {
    const group = this.#group(address);
    const key = "key" in address ? address.key : undefined;
    if (key === undefined) group.whole = true;
    else if (!group.keys.has(key)) group.keys.set(key, false);
  }

  addWrites(changes: Changes): void {
    for (const rows of [changes.put, changes.deleted]) for (const row of rows) this.#group(row).keys.set(row.key, true);
    for (const rows of [changes.cleared, changes.dropped, changes.updated]) {
      for (const row of rows) this.#group(row).whole = true;
    }
    // Additions to a run do not affect each other.
    for (const row of changes.added) this.#group(row);
  }

  /** Each lock's name, and whether it is exclusive. */
  plan(): Map<string, boolean> {
    if (this.#groups.size > MOST_LOCKS) return new Map([[EVERYTHING, true]]);
    const plan = new Map([[EVERYTHING, false]]);
    let room = MOST_LOCKS - this.#groups.size;
    for (const [name, { whole, keys }] of [...this.#groups].sort(([, a], [, b]) => a.keys.size - b.keys.size)) {
      const exclusive = whole || keys.size > room;
      plan.set(name, exclusive);
      if (exclusive) continue;
      for (const [key, written] of keys) plan.set(`${name} ${key}`, written);
      room -= keys.size;
    }
    return plan;
  }

  /** Whether the locks of an earlier plan cover all that is needed now. */
  isWithin(held: ReadonlyMap<string, boolean>): boolean {
    if (held.get(EVERYTHING)) return true;
    const has = (name: string, exclusive: boolean) => (exclusive ? held.get(name) === true : held.has(name));
    return [...this.#groups].every(
      ([name, { whole, keys }]) =>
        has(name, true) || (has(name, whole) && [...keys].every(([key, written]) => has(`${name} ${key}`, written))),
    );
  }

  #group(address: Shelf | RunAddress): Group {
    const name = "run" in address ? `calls/${address.owner}/${address.run}` : `${address.kind}/${address.owner}`;
    const group = this.#groups.get(name) ?? { whole: false, keys: new Map() };
    this.#groups.set(name, group);
    return group;
  }
}

/** Waits for the locks. Everyone takes them in the same order, so no two wait for each other. */
export function takeLocks(locks: ReadonlyMap<string, boolean>): string {
  const take = "CASE WHEN exclusive THEN pg_advisory_xact_lock(id) ELSE pg_advisory_xact_lock_shared(id) END";
  return `SELECT count(${take}) > 0 AS taken FROM ${lockTable(locks)}`;
}

/** Takes those of the locks that are free. */
export function tryLocks(locks: ReadonlyMap<string, boolean>): string {
  const take = "CASE WHEN exclusive THEN pg_try_advisory_xact_lock(id) ELSE pg_try_advisory_xact_lock_shared(id) END";
  return `SELECT bool_and(${take}) AS taken FROM ${lockTable(locks)}`;
}

function lockTable(locks: ReadonlyMap<string, boolean>): string {
  const names = [...locks.keys()].sort();
  const modes = names.map((name) => (locks.get(name) ? "t" : "f"));
  return `unnest('{${names.map(lockId)}}'::bigint[], '{${modes}}'::boolean[]) AS locks (id, exclusive)`;
}

function lockId(name: string): bigint {
  return BigInt(`0x${sha256(name).slice(0, 15)}`);
}
