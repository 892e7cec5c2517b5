import { CALL_LIFETIME, type CallQuery, type CallRecord } from "../core/state.ts";
import { type Caps, type Shelf, Shelves } from "./memory-shelves.ts";

interface Row {
  call: CallRecord;
  readonly expires: number;
  readonly weight: number;
}

/** Every allowed call lands here and few are looked up, so they go in a plain list, oldest first, with no index. */
class CallShelf implements Shelf {
  rows: Row[] = [];
  weight = 0;

  trim(weight: number, now: number): void {
    let count = 0;
    for (const row of this.rows) {
      if (row.expires > now && (this.weight <= weight || count === this.rows.length - 1)) break;
      this.weight -= row.weight;
      count++;
    }
    this.rows.splice(0, count);
  }
}

export class MemoryCalls {
  readonly #shelves: Shelves<CallShelf>;

  constructor(caps: Caps) {
    this.#shelves = new Shelves(() => new CallShelf(), caps);
  }

  find(owner: string, run: string, query: CallQuery, now: number): CallRecord[] {
    const rows = this.#shelves.find(owner)?.rows ?? [];
    const isLive = (row: Row | undefined): row is Row => row?.call.run === run && row.expires > now;
    const named =
      query === "all"
        ? rows
        : "id" in query
          ? rows.filter(({ call }) => call.id === query.id)
          : [this.#row(owner, query.execution)];
    return named.filter(isLive).map(({ call }) => call);
  }

  add(owner: string, call: CallRecord, weight: number, now: number): void {
    const shelf = this.#shelves.open(owner);
    shelf.rows.push({ call, expires: now + CALL_LIFETIME, weight });
    this.#shelves.changed(owner, shelf, weight, now);
  }

  /** Gives back the record that it replaced. */
  update(owner: string, call: CallRecord): CallRecord | undefined {
    const row = this.#row(owner, call.execution);
    const previous = row?.call;
    if (row !== undefined) row.call = call;
    return previous;
  }

  /** Removes the calls that match, and gives back a function that puts them in again. */
  drop(owner: string, matches: (call: CallRecord) => boolean, now: number): () => void {
    const rows = this.#shelves.find(owner)?.rows ?? [];
    this.#replace(
      owner,
      rows.filter(({ call }) => !matches(call)),
      now,
    );
    return () => this.#replace(owner, rows, now);
  }

  #replace(owner: string, rows: Row[], now: number): void {
    const shelf = this.#shelves.open(owner);
    shelf.rows = rows;
    this.#shelves.changed(owner, shelf, rows.reduce((sum, { weight }) => sum + weight, 0) - shelf.weight, now);
  }

  #row(owner: string, execution: number): Row | undefined {
    return this.#shelves.find(owner)?.rows.findLast(({ call }) => call.execution === execution);
  }
}
