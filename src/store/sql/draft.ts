import { DAY } from "../../core/duration.ts";
import type { AuditEvent } from "../../core/event.ts";
import type { Json } from "../../core/json.ts";
import type { CallQuery, CallRecord, Effect, EntryKind } from "../../core/state.ts";
import type { Transaction } from "../store.ts";
import { hashedName, type Name, nameOf, nameOfId } from "./names.ts";
import type { Changes, RunAddress, Shelf, StoredRows } from "./rows.ts";

const CALL_LIFE = 30 * DAY;

type Put = Extract<Effect, { type: "put" }>;

interface ShelfDraft extends Shelf {
  cleared: boolean;
  /** In the order of their last write. `undefined` is a deletion. */
  readonly written: Map<Name, Put | undefined>;
}

interface RunDraft extends RunAddress {
  dropped: boolean;
  readonly added: Map<number, { call: CallRecord; readonly weight: number }>;
  readonly updated: Map<number, CallRecord>;
}

/** A transaction's effects, held in memory over the stored rows. A counter that a batch raises 200 times is written once. */
export class Draft implements Transaction {
  readonly shared = true;
  readonly events: AuditEvent[] = [];
  readonly #shelves = new Map<string, ShelfDraft>();
  readonly #runs = new Map<string, RunDraft>();
  readonly #owners = new Map<string, Name>();
  readonly #parsed = new Map<string, Json | undefined>();
  #lastKey: { readonly text: string; readonly name: Name } | undefined;

  constructor(
    readonly now: number,
    readonly secret: string,
    private readonly stored: StoredRows,
  ) {}

  get(kind: EntryKind, owner: string, text: string): Json | undefined {
    const shelf = this.#shelf(kind, owner);
    const key = this.#key(text);
    if (shelf.written.has(key) || shelf.cleared) return this.#live(shelf.written.get(key))?.value;
    return remembered(this.#parsed, `${kind} ${shelf.owner} ${key}`, () => {
      const value = this.stored.entry({ kind, owner: shelf.owner, key });
      return value === undefined ? undefined : JSON.parse(value);
    });
  }

  list(kind: EntryKind, owner: string): readonly Json[] {
    const shelf = this.#shelf(kind, owner);
    const stored = shelf.cleared ? [] : this.stored.entries({ kind, owner: shelf.owner });
    const values = stored.filter((row) => !shelf.written.has(row.key)).map((row): Json => JSON.parse(row.value));
    for (const put of shelf.written.values()) if (put && this.#live(put)) values.push(put.value);
    return values;
  }

  calls(owner: string, runText: string, query: CallQuery): readonly CallRecord[] {
    const run = this.#run(owner, runText);
    const narrowed = query === "all" ? {} : "id" in query ? { id: nameOfId(query.id) } : query;
    const stored = run.dropped ? [] : this.stored.calls({ owner: run.owner, run: run.run, ...narrowed });
    const calls = stored
      .map((row): CallRecord => JSON.parse(row.value))
      .map((call) => run.updated.get(call.execution) ?? call);
    for (const { call } of run.added.values()) if (matches(call, query)) calls.push(call);
    return calls;
  }

  nextExecution(): number {
    return this.stored.nextExecution();
  }

  record(event: AuditEvent): void {
    this.events.push(event);
  }

  apply(effect: Effect): void {
    switch (effect.type) {
      case "put":
      case "delete": {
        const { written } = this.#shelf(effect.kind, effect.owner);
        const key = this.#key(effect.key);
        written.delete(key);
        written.set(key, effect.type === "put" ? effect : undefined);
        return;
      }
      case "clear": {
        const shelf = this.#shelf(effect.kind, effect.owner);
        shelf.cleared = true;
        shelf.written.clear();
        return;
      }
      case "addCall": {
        const { owner, call, weight } = effect;
        this.#run(owner, call.run).added.set(call.execution, { call, weight });
        return;
      }
      case "updateCall": {
        const run = this.#run(effect.owner, effect.call.run);
        const added = run.added.get(effect.call.execution);
        if (added) added.call = effect.call;
        else run.updated.set(effect.call.execution, effect.call);
        return;
      }
      case "dropCalls": {
        const run = this.#run(effect.owner, effect.run);
        run.dropped = true;
        run.added.clear();
        return;
      }
    }
  }

  changes(): Changes {
    const changes: Changes = { cleared: [], deleted: [], put: [], dropped: [], added: [], updated: [] };
    for (const { kind, owner, cleared, written } of this.#shelves.values()) {
      if (cleared) changes.cleared.push({ kind, owner });
      for (const [key, put] of written) {
        if (put) {
          const expires = Math.min(put.expires, Number.MAX_SAFE_INTEGER);
          changes.put.push({ kind, owner, key, expires, weight: put.weight, value: JSON.stringify(put.value) });
        } else changes.deleted.push({ kind, owner, key });
      }
    }
    const expires = this.now + CALL_LIFE;
    for (const { owner, run, dropped, added, updated } of this.#runs.values()) {
      if (dropped) changes.dropped.push({ owner, run });
      for (const [execution, { call, weight }] of added) {
        changes.added.push({
          execution,
          owner,
          run,
          id: nameOfId(call.id),
          expires,
          weight,
          value: JSON.stringify(call),
        });
      }
      for (const [execution, call] of updated) {
        changes.updated.push({ execution, owner, run, value: JSON.stringify(call) });
      }
    }
    changes.added.sort((a, b) => a.execution - b.execution);
    return changes;
  }

  #live(put: Put | undefined): Put | undefined {
    return put && put.expires > this.now ? put : undefined;
  }

  /** A key is mostly read and then written, so remembering one halves the hashing. */
  #key(text: string): Name {
    if (this.#lastKey?.text !== text) this.#lastKey = { text, name: hashedName(text) };
    return this.#lastKey.name;
  }

  #owner(text: string): Name {
    return remembered(this.#owners, text, () => nameOf(text));
  }

  #shelf(kind: EntryKind, text: string): ShelfDraft {
    const owner = this.#owner(text);
    return remembered(this.#shelves, `${kind} ${owner}`, () => ({ kind, owner, cleared: false, written: new Map() }));
  }

  #run(ownerText: string, runText: string): RunDraft {
    const owner = this.#owner(ownerText);
    const run = nameOf(runText);
    const make = () => ({ owner, run, dropped: false, added: new Map(), updated: new Map() });
    return remembered(this.#runs, `${owner} ${run}`, make);
  }
}

function matches(call: CallRecord, query: CallQuery): boolean {
  return query === "all" || ("id" in query ? call.id === query.id : call.execution === query.execution);
}

function remembered<T>(map: Map<string, T>, key: string, make: () => T): T {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}
