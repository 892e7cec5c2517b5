import type { Name } from "../sql/names.ts";
import type { Changes, EntryRow, StoredRows } from "../sql/rows.ts";
import { evictionsAfter, expiriesAfter, writesIn } from "../sql/sweep.ts";
import type { SqliteDatabase } from "./database.ts";
import { addCalls, putEntries, readRows, writeChanges } from "./tables.ts";

const FEWEST_TO_DEFER = 32;
/** Filing rewrites up to a page of an index for each row, and all replies wait for it. Only a stream can bear many. */
export const MOST_WEIGHT = { stream: 32_768, service: 4096 };
/** Pending actions are large, and filing or evicting them takes memory in proportion. */
const MOST_PENDING = 8192;

/** Files the backlog, whoever wrote it. Call it under the write lock. */
export function fileBacklog(database: SqliteDatabase): void {
  database.run(`
    REPLACE INTO remit_entries (kind, owner, key, expires, weight, value)
      SELECT * FROM remit_new_entries ORDER BY rowid;
    INSERT OR FAIL INTO remit_calls SELECT * FROM remit_new_calls;
    DELETE FROM remit_new_entries;
    DELETE FROM remit_new_calls;
    UPDATE remit_meta SET backlog = NULL`);
}

/**
 * A busy stream adds calls and pending actions all over their indexes, and each would make its commit write a page of
 * its own. So a large batch appends them to tables without an index, just as durably, and they are filed in bulk later:
 * when there are many, when anything might read or change one, or when another process takes its turn.
 */
export class Backlog {
  /** Marks the backlog in the file as this object's. Undefined while it has none. */
  #mark: number | undefined;
  readonly #keys = new Set<Name>();
  #weight = 0;
  /** The clean-up that waits for the backlog to be filed. */
  #owed = { evictions: new Set<string>(), writes: 0, now: 0 };

  constructor(
    private readonly database: SqliteDatabase,
    private readonly mostWeight: number,
  ) {}

  get isEmpty(): boolean {
    return this.#mark === undefined;
  }

  /** Starts a transaction, given the mark in the file. */
  resume(mark: number | null): void {
    if (mark !== (this.#mark ?? null)) this.file();
  }

  /** After a rollback, what is remembered here may be wrong. The next transaction then files whatever it finds. */
  disown(): void {
    this.#mark = Number.NaN;
  }

  read(now: number, nextExecution: () => number): StoredRows {
    const rows = readRows(this.database, now);
    const afterFiling = (isNeeded: boolean) => {
      if (isNeeded && !this.isEmpty) this.file();
      return rows;
    };
    return {
      entry: (address) => afterFiling(this.#keys.has(address.key)).entry(address),
      entries: (shelf) => afterFiling(isDeferred(shelf)).entries(shelf),
      calls: (address) => afterFiling(true).calls(address),
      nextExecution,
    };
  }

  write(changes: Changes, now: number): void {
    for (const eviction of evictionsAfter(changes, this.database.dialect)) this.#owed.evictions.add(eviction);
    this.#owed.writes += writesIn(changes);
    this.#owed.now = now;
    const { cleared, deleted, put, dropped, added, updated } = changes;
    const pending = put.filter(isDeferred);
    const onlyAdds = !cleared.some(isDeferred) && !deleted.some(isDeferred) && dropped.length + updated.length === 0;
    // A small batch amid large ones must not make them be filed early.
    if (onlyAdds && (pending.length + added.length >= FEWEST_TO_DEFER || !this.isEmpty)) {
      writeChanges(this.database, { ...changes, put: put.filter((row) => !isDeferred(row)), added: [] });
      this.#defer(pending, added);
    } else {
      if (!this.isEmpty) this.file();
      writeChanges(this.database, changes);
      this.#sweep();
    }
  }

  file(): void {
    fileBacklog(this.database);
    this.#mark = undefined;
    this.#keys.clear();
    this.#weight = 0;
    this.#sweep();
  }

  #defer(pending: Changes["put"], calls: Changes["added"]): void {
    if (this.#mark === undefined) {
      this.#mark = Math.random();
      this.database.statement("UPDATE remit_meta SET backlog = ?").run(this.#mark);
    }
    putEntries(this.database, "remit_new_entries", pending);
    addCalls(this.database, "remit_new_calls", calls);
    for (const { key } of pending) this.#keys.add(key);
    for (const { weight } of [...pending, ...calls]) this.#weight += weight;
    if (this.#weight >= this.mostWeight || this.#keys.size >= MOST_PENDING) this.file();
  }

  #sweep(): void {
    const { evictions, writes, now } = this.#owed;
    this.#owed = { evictions: new Set(), writes: 0, now };
    for (const sweep of [...expiriesAfter(writes, now, this.database.dialect), ...evictions]) this.database.run(sweep);
  }
}

function isDeferred({ kind }: Pick<EntryRow, "kind">): boolean {
  return kind === "pending";
}
