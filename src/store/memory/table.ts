import type { Json } from "../../core/json.ts";
import type { Effect } from "../../core/state.ts";
import { type Columns, survivors, totalCap } from "./fair-share.ts";

export type Put = Extract<Effect, { type: "put" }>;

/** Where each change of the open transaction leaves a function that takes it back. */
export type Undo = (() => void)[];

/** The entries of one kind. */
export interface Table {
  get(owner: string, key: string, now: number): Json | undefined;
  /** One owner's, oldest first, or without an owner everyone's. */
  values(owner: string | undefined, now: number): Json[];
  put(row: Put): void;
  delete(owner: string, key: string): void;
  clear(owner: string): void;
}

const FIRST_TIDY = 4096;

/** With a `cap` on each owner's weight its entries may be evicted; without, they only expire. */
export class OwnedTable implements Table {
  readonly #owners = new Map<string, Map<string, Put>>();
  #weight = 0;
  #tidyAt: number;

  constructor(
    private readonly undo: Undo,
    private readonly cap?: number,
  ) {
    this.#tidyAt = cap === undefined ? FIRST_TIDY : totalCap(cap);
  }

  get(owner: string, key: string, now: number): Json | undefined {
    const row = this.#weight === 0 ? undefined : this.#owners.get(owner)?.get(key);
    return row !== undefined && row.expires > now ? row.value : undefined;
  }

  values(owner: string | undefined, now: number): Json[] {
    return this.#rows(owner).flatMap(({ expires, value }) => (expires > now ? [value] : []));
  }

  put(row: Put): void {
    this.#change(row.owner, row.key, row);
  }

  delete(owner: string, key: string): void {
    this.#change(owner, key, undefined);
  }

  clear(owner: string): void {
    for (const { key } of this.#rows(owner)) this.delete(owner, key);
  }

  /** Drops what has expired, and evicts, if that is due. */
  tidy(now: number): void {
    if (this.#weight <= this.#tidyAt) return;
    const rows = this.#rows(undefined);
    const stays = this.cap === undefined ? undefined : new Set(survivors(columnsOf(rows), this.cap, now));
    rows.forEach(({ owner, key, expires }, index) => {
      if (expires <= now || stays?.has(index) === false) this.#set(owner, key, undefined);
    });
    if (this.cap === undefined) this.#tidyAt = Math.max(FIRST_TIDY, 2 * this.#weight);
  }

  #rows(owner: string | undefined): Put[] {
    const shelves = owner === undefined ? [...this.#owners.values()] : [this.#owners.get(owner)];
    return shelves.flatMap((rows) => [...(rows?.values() ?? [])]);
  }

  #change(owner: string, key: string, row: Put | undefined): void {
    const previous = this.#set(owner, key, row);
    this.undo.push(() => this.#set(owner, key, previous));
  }

  /** Gives back the row that was there. */
  #set(owner: string, key: string, row: Put | undefined): Put | undefined {
    const rows = this.#owners.get(owner) ?? new Map<string, Put>();
    const previous = rows.get(key);
    if (row === undefined) rows.delete(key);
    else rows.set(key, row);
    if (rows.size === 0) this.#owners.delete(owner);
    else if (rows.size === 1) this.#owners.set(owner, rows);
    this.#weight += (row?.weight ?? 0) - (previous?.weight ?? 0);
    return previous;
  }
}

function columnsOf(rows: readonly Put[]): Columns {
  return {
    count: rows.length,
    owners: rows.map(({ owner }) => owner),
    weights: rows.map(({ weight }) => weight),
    expiries: rows.map(({ expires }) => expires),
  };
}
