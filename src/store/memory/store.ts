import { type AuditSink, auditFiles } from "../../audit/sink.ts";
import { randomHex } from "../../core/crypto.ts";
import type { AuditEvent } from "../../core/event.ts";
import type { Json } from "../../core/json.ts";
import { type CallQuery, type CallRecord, type Effect, type EntryKind, EVICTABLE } from "../../core/state.ts";
import { advanceClock, type ClockMark } from "../clock.ts";
import type { Store, StoreOptions, Transaction } from "../store.ts";
import { MemoryCalls } from "./calls.ts";
import { MemoryPending } from "./pending.ts";
import { OwnedTable, type Table, type Undo } from "./table.ts";

/** State for one process. Work is synchronous, so the store can be its own transaction. */
export class MemoryStore implements Store, Transaction {
  readonly location = "memory";
  readonly shared = false;
  readonly logs: boolean;
  readonly files: readonly string[];
  now = 0;

  readonly #clock: () => number;
  readonly #log: AuditSink | undefined;
  readonly #undo: Undo = [];
  readonly #calls = new MemoryCalls(this.#undo);
  readonly #pending = new MemoryPending(this.#undo);
  readonly #owned: Record<Exclude<EntryKind, "pending">, OwnedTable> = {
    origin: new OwnedTable(this.#undo, EVICTABLE.origin),
    failure: new OwnedTable(this.#undo, EVICTABLE.failure),
    check: new OwnedTable(this.#undo, EVICTABLE.check),
    tally: new OwnedTable(this.#undo, EVICTABLE.tally),
    answered: new OwnedTable(this.#undo),
    run: new OwnedTable(this.#undo),
    runs: new OwnedTable(this.#undo),
    closed: new OwnedTable(this.#undo),
    counter: new OwnedTable(this.#undo),
  };
  readonly #ownedTables = Object.values(this.#owned);
  #mark: ClockMark = { now: -Infinity, reading: -Infinity };
  #secret: string | undefined;
  #executions = 0;
  #events: AuditEvent[] = [];

  constructor(options: StoreOptions = {}, log?: AuditSink) {
    this.#clock = options.clock ?? Date.now;
    this.#log = log;
    this.logs = log !== undefined;
    this.files = auditFiles(options.auditFile);
  }

  transact<T>(work: (transaction: Transaction) => T): T {
    this.#mark = advanceClock(this.#mark, this.#clock());
    this.now = this.#mark.now;
    try {
      const result = work(this);
      if (this.#events.length > 0) this.#log?.append(this.#events, this.now);
      this.#commit();
      return result;
    } catch (error) {
      this.#rollBack();
      throw error;
    } finally {
      if (this.#events.length > 0) this.#events = [];
      if (this.#undo.length > 0) this.#undo.length = 0;
    }
  }

  async scan(kind: EntryKind): Promise<Json[]> {
    return this.transact(() => this.#table(kind).values(undefined, this.now));
  }

  async close(): Promise<void> {
    this.#log?.close();
  }

  get secret(): string {
    this.#secret ??= randomHex(32);
    return this.#secret;
  }

  get(kind: EntryKind, owner: string, key: string): Json | undefined {
    return this.#table(kind).get(owner, key, this.now);
  }

  list(kind: EntryKind, owner: string): Json[] {
    return this.#table(kind).values(owner, this.now);
  }

  calls(owner: string, run: string, query: CallQuery): CallRecord[] {
    return this.#calls.find(owner, run, query, this.now);
  }

  nextExecution(): number {
    return ++this.#executions;
  }

  apply(effect: Effect): void {
    switch (effect.type) {
      case "addCall":
        this.#calls.add(effect.owner, effect.call, effect.weight, this.now);
        break;
      case "updateCall":
        this.#calls.update(effect.owner, effect.call);
        break;
      case "dropCalls":
        this.#calls.drop(effect.owner, effect.run);
        break;
      case "put":
        this.#table(effect.kind).put(effect);
        break;
      case "delete":
        this.#table(effect.kind).delete(effect.owner, effect.key);
        break;
      case "clear":
        this.#table(effect.kind).clear(effect.owner);
    }
  }

  record(event: AuditEvent): void {
    this.#events.push(event);
  }

  #table(kind: EntryKind): Table {
    return kind === "pending" ? this.#pending : this.#owned[kind];
  }

  /** Eviction waits for this, since what is evicted cannot be put back. */
  #commit(): void {
    this.#calls.rows.commit(this.now);
    this.#pending.rows.commit(this.now);
    if (this.#undo.length > 0) for (const table of this.#ownedTables) table.tidy(this.now);
  }

  #rollBack(): void {
    for (const undo of this.#undo.reverse()) undo();
    this.#calls.rows.rollBack();
    this.#pending.rows.rollBack();
  }
}
