import type { Json } from "../../core/json.ts";
import type { Effect } from "../../core/state.ts";
import { survivors, totalCap, type Weighed } from "./fair-share.ts";

let rowsMade = 0;

/** A class, since V8 moves the objects of a literal to the old heap once most outlive a collection, as these do. */
export class Row implements Weighed {
  readonly owner: string;
  readonly key: string;
  readonly value: Json;
  readonly expires: number;
  readonly weight: number;
  readonly serial = ++rowsMade;

  constructor(put: Extract<Effect, { type: "put" }>) {
    this.owner = put.owner;
    this.key = put.key;
    this.value = put.value;
    this.expires = put.expires;
    this.weight = put.weight;
  }
}

/** The rows of one kind, by owner and key. */
export interface RowIndex {
  get(owner: string, key: string): Row | undefined;
  set(row: Row): void;
  delete(owner: string, key: string): void;
  /** Oldest first. */
  ownedBy(owner: string): Row[];
  /** Each owner's oldest first. */
  all(): Row[];
}

const FIRST_TIDY = 4096;

/** The entries of one kind. With a `cap` on each owner's weight they may be evicted; without, they only expire. */
export class MemoryTable {
  #rows: RowIndex;
  #weight = 0;
  #tidyAt: number;

  constructor(
    private readonly Index: new () => RowIndex,
    private readonly cap?: number,
  ) {
    this.#rows = new Index();
    this.#tidyAt = cap === undefined ? FIRST_TIDY : totalCap(cap);
  }

  get rows(): Pick<RowIndex, "get" | "ownedBy" | "all"> {
    return this.#rows;
  }

  /** Sets a row, or removes it if `row` is undefined, and gives back the row that was there. */
  set(owner: string, key: string, row: Row | undefined): Row | undefined {
    const previous = this.#rows.get(owner, key);
    if (row !== undefined) this.#rows.set(row);
    else if (previous !== undefined) this.#rows.delete(owner, key);
    this.#weight += (row?.weight ?? 0) - (previous?.weight ?? 0);
    return previous;
  }

  /** Drops what has expired, and evicts, if that is due. */
  tidy(now: number): void {
    if (this.#weight <= this.#tidyAt) return;
    const rows = this.#rows.all();
    const stays = this.cap === undefined ? undefined : survivors(rows, this.cap, now);
    this.#rows = new this.Index();
    this.#weight = 0;
    rows.forEach((row, index) => {
      if (stays === undefined ? row.expires <= now : stays[index] === 0) return;
      this.#rows.set(row);
      this.#weight += row.weight;
    });
    if (this.cap === undefined) this.#tidyAt = Math.max(FIRST_TIDY, 2 * this.#weight);
  }
}
