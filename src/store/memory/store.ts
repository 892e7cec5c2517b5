import { type AuditSink, auditFiles } from "../../audit/sink.ts";
import { randomHex } from "../../core/crypto.ts";
import type { AuditEvent } from "../../core/event.ts";
import type { Json } from "../../core/json.ts";
import { type CallQuery, type CallRecord, type Effect, type EntryKind, EVICTABLE } from "../../core/state.ts";
import type { Address } from "../../core/step.ts";
import { advanceClock, type ClockMark } from "../clock.ts";
import type { Store, StoreOptions, Transaction } from "../store.ts";
import { MemoryCalls } from "./calls.ts";
import { KeyIndex, OwnerIndex } from "./indexes.ts";
import { MemoryTable, Row } from "./table.ts";

/** State for one process. Work is synchronous, so the store can be its own transaction. */
export class MemoryStore implements Store, Transaction {
  readonly location = "memory";
  readonly shared = false;
  readonly logs: boolean;
  readonly files: readonly string[];
  now = 0;

  readonly #clock: () => number;
  readonly #log: AuditSink | undefined;
  readonly #tables: Record<EntryKind, MemoryTable> = {
    pending: new MemoryTable(KeyIndex, EVICTABLE.pending),
    origin: new MemoryTable(OwnerIndex, EVICTABLE.origin),
    failure: new MemoryTable(OwnerIndex, EVICTABLE.failure),
    check: new MemoryTable(OwnerIndex, EVICTABLE.check),
    tally: new MemoryTable(OwnerIndex, EVICTABLE.tally),
    answered: new MemoryTable(OwnerIndex),
    run: new MemoryTable(OwnerIndex),
    runs: new MemoryTable(OwnerIndex),
    closed: new MemoryTable(OwnerIndex),
    counter: new MemoryTable(OwnerIndex),
  };
  readonly #everyTable = Object.values(this.#tables);
  readonly #calls = new MemoryCalls();
  #mark: ClockMark = { now: -Infinity, reading: -Infinity };
  #secret: string | undefined;
  #executions = 0;
  #events: AuditEvent[] = [];
  /** How to take back each change of the open transaction, other than its new calls. */
  #undo: (() => void)[] = [];

  constructor(options: StoreOptions = {}, log?: AuditSink) {
    this.#clock = options.clock ?? Date.now;
    this.#log = log;
    this.logs = log !== undefined;
    this.files = auditFiles(options.auditFile);
  }

  transact<T>(work: (transaction: Transaction) => T): T {
    this.#mark = advanceClock(this.#mark, this.#clock());
    this.now = this.#mark.now;
    const executions = this.#executions;
    try {
      const result = work(this);
      if (this.#events.length > 0) this.#log?.append(this.#events, this.now);
      this.#tidy();
      return result;
    } catch (error) {
      for (const undo of this.#undo.reverse()) undo();
      this.#calls.undoAfter(executions);
      throw error;
    } finally {
      if (this.#events.length > 0) this.#events = [];
      if (this.#undo.length > 0) this.#undo = [];
    }
  }

  async scan(kind: EntryKind): Promise<Json[]> {
    return this.transact(() => this.#live(this.#tables[kind].rows.all()));
  }

  async close(): Promise<void> {
    this.#log?.close();
  }

  get secret(): string {
    this.#secret ??= randomHex(32);
    return this.#secret;
  }

  get(kind: EntryKind, owner: string, key: string): Json | undefined {
    const row = this.#tables[kind].rows.get(owner, key);
    return row !== undefined && row.expires > this.now ? row.value : undefined;
  }

  list(kind: EntryKind, owner: string): Json[] {
    return this.#live(this.#tables[kind].rows.ownedBy(owner));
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
        this.#undo.push(this.#calls.update(effect.owner, effect.call));
        break;
      case "dropCalls":
        this.#undo.push(this.#calls.drop(effect.owner, effect.run));
        break;
      case "put":
        this.#set(effect, new Row(effect));
        break;
      case "delete":
        this.#set(effect, undefined);
        break;
      case "clear":
        for (const row of this.#tables[effect.kind].rows.ownedBy(effect.owner))
          this.#set({ ...effect, key: row.key }, undefined);
    }
  }

  record(event: AuditEvent): void {
    this.#events.push(event);
  }

  #set({ kind, owner, key }: Address, row: Row | undefined): void {
    const table = this.#tables[kind];
    const previous = table.set(owner, key, row);
    this.#undo.push(() => table.set(owner, key, previous));
  }

  #live(rows: readonly Row[]): Json[] {
    return rows.filter(({ expires }) => expires > this.now).map(({ value }) => value);
  }

  /** Only once a transaction has succeeded, since what is evicted cannot be put back. */
  #tidy(): void {
    this.#calls.tidy(this.now);
    if (this.#undo.length > 0) for (const table of this.#everyTable) table.tidy(this.now);
  }
}
