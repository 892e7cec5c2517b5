import { addTo } from "../../core/lists.ts";
import { CALL_LIFETIME, CALLS_PER_CALLER, type CallQuery, type CallRecord } from "../../core/state.ts";
import { Rows } from "./rows.ts";
import type { Undo } from "./table.ts";

/** Every allowed call lands here and few are looked up, so they are indexed only for a look-up. */
export class MemoryCalls {
  readonly #calls: CallRecord[] = [];
  readonly rows = new Rows(CALLS_PER_CALLER, [this.#calls], () => this.#forgetIndex());
  readonly #byOwner = new Map<string, number[]>();
  #indexed = 0;

  constructor(private readonly undo: Undo) {}

  find(owner: string, run: string, query: CallQuery, now: number): CallRecord[] {
    const named =
      query === "all"
        ? this.#ownedBy(owner)
        : "id" in query
          ? this.#ownedBy(owner).filter((row) => this.#at(row).id === query.id)
          : this.#withExecution(owner, query.execution);
    return named.filter((row) => this.#at(row).run === run && this.rows.isLive(row, now)).map((row) => this.#at(row));
  }

  add(owner: string, call: CallRecord, weight: number, now: number): void {
    this.#calls[this.rows.add(owner, weight, now + CALL_LIFETIME)] = call;
  }

  update(owner: string, call: CallRecord): void {
    for (const row of this.#withExecution(owner, call.execution)) {
      const previous = this.#at(row);
      this.#calls[row] = call;
      this.undo.push(() => {
        this.#calls[row] = previous;
      });
    }
  }

  drop(owner: string, run: string): void {
    const rest: number[] = [];
    for (const row of this.#ownedBy(owner)) {
      if (this.#at(row).run === run) this.undo.push(this.rows.remove(row));
      else rest.push(row);
    }
    if (rest.length > 0) this.#byOwner.set(owner, rest);
    else this.#byOwner.delete(owner);
  }

  #at(row: number): CallRecord {
    return this.#calls[row] as CallRecord;
  }

  #ownedBy(owner: string): readonly number[] {
    const { owners, count } = this.rows;
    for (; this.#indexed < count; this.#indexed++) {
      addTo(this.#byOwner, owners[this.#indexed] as string, this.#indexed);
    }
    return this.#byOwner.get(owner) ?? [];
  }

  #withExecution(owner: string, execution: number): number[] {
    const row = this.#ownedBy(owner).findLast((row) => this.#at(row).execution === execution);
    return row === undefined ? [] : [row];
  }

  #forgetIndex(): void {
    this.#byOwner.clear();
    this.#indexed = 0;
  }
}
