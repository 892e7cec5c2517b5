import { type AuditSink, auditFiles } from "../audit/sink.ts";
import { randomHex } from "../core/crypto.ts";
import type { AuditEvent } from "../core/event.ts";
import type { Json } from "../core/json.ts";
import {
  CALLS_PER_CALLER,
  type CallQuery,
  type CallRecord,
  type Effect,
  type EntryKind,
  EVICTABLE,
} from "../core/state.ts";
import { advanceClock, type ClockMark } from "./clock.ts";
import { MemoryCalls } from "./memory-calls.ts";
import type { Caps } from "./memory-shelves.ts";
import { MemoryTable, type Row } from "./memory-table.ts";
import type { Store, StoreOptions, Transaction } from "./store.ts";

/** All owners together may hold this many times what one may. */
const OWNERS_AT_CAP = 2;

function capsOf(cap: number): Caps {
  return { owner: cap, total: cap * OWNERS_AT_CAP };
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
  readonly #entries = new Map<EntryKind, MemoryTable>();
  readonly #calls = new MemoryCalls(capsOf(CALLS_PER_CALLER));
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
    for (const [kind, cap] of Object.entries(EVICTABLE))
      this.#entries.set(kind as EntryKind, new MemoryTable(capsOf(cap)));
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
    const { now } = this;
    const calls = this.#calls;
    switch (effect.type) {
      case "addCall":
        calls.add(effect.owner, effect.call, effect.weight, now);
        this.#undo.push(() => calls.drop(effect.owner, ({ execution }) => execution === effect.call.execution, now));
        break;
      case "updateCall": {
        const previous = calls.update(effect.owner, effect.call);
        if (previous !== undefined) this.#undo.push(() => calls.update(effect.owner, previous));
        break;
      }
      case "dropCalls":
        this.#undo.push(calls.drop(effect.owner, ({ run }) => run === effect.run, now));
        break;
      case "put":
        this.#set(effect.kind, effect.owner, effect.key, {
          value: effect.value,
          expires: effect.expires,
          weight: effect.weight,
        });
        break;
      case "delete":
        this.#set(effect.kind, effect.owner, effect.key, undefined);
        break;
      case "clear":
        for (const key of this.#table(effect.kind).keys(effect.owner))
          this.#set(effect.kind, effect.owner, key, undefined);
    }
  }

  record(event: AuditEvent): void {
    this.#events.push(event);
  }

  #set(kind: EntryKind, owner: string, key: string, row: Row | undefined): void {
    const table = this.#table(kind);
    const previous = table.set(owner, key, row, this.now);
    this.#undo.push(() => table.set(owner, key, previous, this.now));
  }

  #table(kind: EntryKind): MemoryTable {
    let table = this.#entries.get(kind);
    if (table === undefined) {
      table = new MemoryTable();
      this.#entries.set(kind, table);
    }
    return table;
  }
}
