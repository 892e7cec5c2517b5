import { type AuditSink, auditFiles } from "../audit/sink.ts";
import { randomHex } from "../core/crypto.ts";
import type { AuditEvent } from "../core/event.ts";
import type { Json } from "../core/json.ts";
import {
  CALL_LIFETIME,
  CALLS_PER_CALLER,
  type CallQuery,
  type CallRecord,
  type Effect,
  type EntryKind,
  EVICTABLE,
} from "../core/state.ts";
import { advanceClock, type ClockMark } from "./clock.ts";
import { MemoryTable, type Row } from "./memory-table.ts";
import type { Store, StoreOptions, Transaction } from "./store.ts";

/** All owners together may hold this many times what one may. */
const OWNERS_AT_CAP = 4;

function evictable<Key, Value>(cap: number): MemoryTable<Key, Value> {
  return new MemoryTable({ owner: cap, total: cap * OWNERS_AT_CAP });
}

/** State for one process. Work is synchronous, so the store can be its own transaction. */
export class MemoryStore implements Store, Transaction {
  readonly location = "memory";
  readonly shared = false;
  readonly logs: boolean;
  readonly files: readonly string[];
  now = 0;

  readonly #clock: () => number;
  readonly #log: AuditSink | undefined;
  readonly #entries = new Map<EntryKind, MemoryTable<string, Json>>();
  readonly #calls = evictable<number, CallRecord>(CALLS_PER_CALLER);
  #mark: ClockMark = { now: -Infinity, reading: -Infinity };
  #secret: string | undefined;
  #executions = 0;
  #events: AuditEvent[] = [];
  #undo: (() => void)[] = [];

  constructor(options: StoreOptions = {}, log?: AuditSink) {
    this.#clock = options.clock ?? Date.now;
    this.#log = log;
    this.logs = log !== undefined;
    this.files = auditFiles(options.auditFile);
    for (const [kind, cap] of Object.entries(EVICTABLE)) this.#entries.set(kind as EntryKind, evictable(cap));
  }

  transact<T>(work: (transaction: Transaction) => T): T {
    this.#mark = advanceClock(this.#mark, this.#clock());
    this.now = this.#mark.now;
    try {
      const result = work(this);
      if (this.#events.length > 0) this.#log?.append(this.#events, this.now);
      return result;
    } catch (error) {
      for (const undo of this.#undo.reverse()) undo();
      throw error;
    } finally {
      if (this.#events.length > 0) this.#events = [];
      if (this.#undo.length > 0) this.#undo = [];
    }
  }

  async scan(kind: EntryKind): Promise<Json[]> {
    return this.transact(() => [...this.#table(kind).owners()].flatMap((owner) => this.list(kind, owner)));
  }

  async close(): Promise<void> {
    this.#log?.close();
  }

  get secret(): string {
    this.#secret ??= randomHex(32);
    return this.#secret;
  }

  get(kind: EntryKind, owner: string, key: string): Json | undefined {
    return this.#table(kind).get(owner, key, this.now)?.value;
  }

  list(kind: EntryKind, owner: string): Json[] {
    return this.#table(kind).values(owner, this.now);
  }

  calls(owner: string, run: string, query: CallQuery): CallRecord[] {
    if (query === "all" || "id" in query) {
      return this.#calls.values(
        owner,
        this.now,
        (call) => call.run === run && (query === "all" || call.id === query.id),
      );
    }
    const call = this.#calls.get(owner, query.execution, this.now)?.value;
    return call?.run === run ? [call] : [];
  }

  nextExecution(): number {
    return ++this.#executions;
  }

  apply(effect: Effect): void {
    const { owner } = effect;
    switch (effect.type) {
      case "put": {
        const { value, expires, weight } = effect;
        this.#set(this.#table(effect.kind), owner, effect.key, { value, expires, weight });
        break;
      }
      case "delete":
        this.#set(this.#table(effect.kind), owner, effect.key, undefined);
        break;
      case "clear":
        for (const key of this.#table(effect.kind).keys(owner))
          this.#set(this.#table(effect.kind), owner, key, undefined);
        break;
      case "addCall": {
        const { call, weight } = effect;
        this.#set(this.#calls, owner, call.execution, { value: call, expires: this.now + CALL_LIFETIME, weight });
        break;
      }
      case "updateCall": {
        const row = this.#calls.get(owner, effect.call.execution, this.now);
        if (row !== undefined) this.#set(this.#calls, owner, effect.call.execution, { ...row, value: effect.call });
        break;
      }
      case "dropCalls":
        for (const { execution } of this.calls(owner, effect.run, "all"))
          this.#set(this.#calls, owner, execution, undefined);
    }
  }

  record(event: AuditEvent): void {
    this.#events.push(event);
  }

  #set<Key, Value>(table: MemoryTable<Key, Value>, owner: string, key: Key, row: Row<Value> | undefined): void {
    const previous = table.set(owner, key, row);
    this.#undo.push(() => table.set(owner, key, previous));
    if (row !== undefined) table.tidy(owner, this.now);
  }

  #table(kind: EntryKind): MemoryTable<string, Json> {
    let table = this.#entries.get(kind);
    if (table === undefined) {
      table = new MemoryTable();
      this.#entries.set(kind, table);
    }
    return table;
  }
}
