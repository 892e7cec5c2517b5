import { CALL_LIFETIME, type CallQuery, type CallRecord, type Effect, type EntryKind } from "../../core/state.ts";
import { jsonText } from "../../wire/json-writer.ts";
import { nameOf, nameOfId } from "./names.ts";
import type { CallChanges, RunAddress, StoredRows } from "./rows.ts";

type CallEffect = Exclude<Effect, { kind: EntryKind }>;

export class CallDraft {
  /** A batch is some hundreds of lines, so looking through these costs less than indexing them would. */
  #added: Extract<Effect, { type: "addCall" }>[] = [];
  readonly #updated = new Map<number, Extract<Effect, { type: "updateCall" }>>();
  readonly #dropped = new Map<string, RunAddress>();

  constructor(
    private readonly now: number,
    private readonly stored: StoredRows,
  ) {}

  find(owner: string, run: string, query: CallQuery): CallRecord[] {
    const address = addressOf(owner, run);
    const narrowed = query === "all" ? {} : "id" in query ? { id: nameOfId(query.id) } : { execution: query.execution };
    const stored = this.#dropped.has(textOf(address)) ? [] : this.stored.calls(Object.assign(narrowed, address));
    const added = this.#added.filter((it) => matches(it.call, query) && it.owner === owner && it.call.run === run);
    const calls = [...stored.map((row): CallRecord => JSON.parse(row.value)), ...added.map((it) => it.call)];
    return calls.map((call) => this.#updated.get(call.execution)?.call ?? call);
  }

  apply(effect: CallEffect): void {
    if (effect.type === "addCall") this.#added.push(effect);
    else if (effect.type === "updateCall") this.#updated.set(effect.call.execution, effect);
    else {
      const address = addressOf(effect.owner, effect.run);
      this.#dropped.set(textOf(address), address);
      this.#added = this.#added.filter(({ owner, call }) => owner !== effect.owner || call.run !== effect.run);
    }
  }

  changes(): CallChanges {
    const expires = this.now + CALL_LIFETIME;
    return {
      dropped: [...this.#dropped.values()],
      added: this.#added.map(({ owner, call, weight }) => ({
        execution: call.execution,
        owner: nameOf(owner),
        run: nameOf(call.run),
        id: nameOfId(call.id),
        expires,
        weight,
        value: jsonText(call),
      })),
      updated: Array.from(this.#updated.values(), ({ owner, call }) => ({
        owner: nameOf(owner),
        run: nameOf(call.run),
        execution: call.execution,
        value: jsonText(call),
      })),
    };
  }
}

function addressOf(owner: string, run: string): RunAddress {
  return { owner: nameOf(owner), run: nameOf(run) };
}

function textOf({ owner, run }: RunAddress): string {
  return `${owner} ${run}`;
}

function matches(call: CallRecord, query: CallQuery): boolean {
  return query === "all" || ("id" in query ? call.id === query.id : call.execution === query.execution);
}
