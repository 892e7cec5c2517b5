import type { AuditEvent } from "../core/event.ts";
import type { Json } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import type { Effect, EntryKind, Facts } from "../core/state.ts";

/** Reads see the effects applied earlier in the same transaction. */
export interface Transaction extends Facts {
  apply(effect: Effect): void;
  record(event: AuditEvent): void;
}

export interface Store {
  /** Where it is, for messages. Holds no password. */
  readonly location: string;
  /** Whether `record` keeps anything. If not, the gate builds no events. */
  readonly logs: boolean;
  /** Absolute paths of the files that it uses, which no path scope may reach. */
  readonly files: readonly string[];
  /**
   * Runs `work` as if alone, and makes its effects and records durable together before returning. On any failure it
   * throws or rejects, having kept nothing. A store may run `work` again until it has fetched all that `work` reads,
   * so `work` must change nothing outside the transaction. A store that need not wait returns no promise.
   * With `mayLag`, the commit survives the process, but need not be flushed to the disk before the next one is.
   * `caller` says whose work it is, so that a store which queues work can let others pass a caller who must wait.
   */
  transact<T>(work: (transaction: Transaction) => T, mayLag?: boolean, caller?: Caller): T | Promise<T>;
  /** Every live entry of a kind, whoever owns it. For people listing what waits, not for deciding. */
  scan(kind: EntryKind): Promise<Json[]>;
  close(): Promise<void>;
}

export interface StoreOptions {
  /** Milliseconds since the epoch. Defaults to the machine's clock, or the database's. */
  readonly clock?: (() => number) | undefined;
  /** A file that gets the hash-chained log as JSON lines. */
  readonly auditFile?: string | undefined;
  /** How long to wait for a lock or for the database, in milliseconds. */
  readonly timeout?: number | undefined;
  /** A shorter limit on the wait for one PostgreSQL lock. */
  readonly lockTimeout?: number | undefined;
  /** Commits will mostly hold many requests of one stream, whose rate matters more than its slowest reply. */
  readonly isBatched?: boolean | undefined;
  /** Refuse a store that does not exist yet, instead of making it. */
  readonly mustExist?: boolean | undefined;
}
