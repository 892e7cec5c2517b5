import type { AuditEvent } from "../../core/event.ts";
import type { Json } from "../../core/json.ts";
import type { CallQuery, CallRecord, Effect, EntryKind } from "../../core/state.ts";
import type { Transaction } from "../store.ts";
import { CallDraft } from "./call-draft.ts";
import { EntryDraft } from "./entry-draft.ts";
import type { Changes, StoredRows } from "./rows.ts";

/** A transaction's effects, held in memory over the stored rows. A counter that a batch raises 200 times is written once. */
export class Draft implements Transaction {
  readonly shared = true;
  readonly events: AuditEvent[] = [];
  readonly #entries: EntryDraft;
  readonly #calls: CallDraft;

  constructor(
    readonly now: number,
    readonly secret: string,
    private readonly stored: StoredRows,
  ) {
    this.#entries = new EntryDraft(now, stored);
    this.#calls = new CallDraft(now, stored);
  }

  get(kind: EntryKind, owner: string, key: string): Json | undefined {
    return this.#entries.get(kind, owner, key);
  }

  list(kind: EntryKind, owner: string): readonly Json[] {
    return this.#entries.list(kind, owner);
  }

  calls(owner: string, run: string, query: CallQuery): readonly CallRecord[] {
    return this.#calls.find(owner, run, query);
  }

  nextExecution(): number {
    return this.stored.nextExecution();
  }

  record(event: AuditEvent): void {
    this.events.push(event);
  }

  apply(effect: Effect): void {
    if ("kind" in effect) this.#entries.apply(effect);
    else this.#calls.apply(effect);
  }

  changes(): Changes {
    // Spelt out, since two spreads are slow enough to show in a lone commit.
    const { cleared, deleted, put } = this.#entries.changes();
    const { dropped, added, updated } = this.#calls.changes();
    return { cleared, deleted, put, dropped, added, updated };
  }
}
