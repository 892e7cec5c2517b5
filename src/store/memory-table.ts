import type { Json } from "../core/json.ts";
import { type Caps, type Shelf, Shelves } from "./memory-shelves.ts";

export interface Row {
  readonly value: Json;
  readonly expires: number;
  readonly weight: number;
}

class EntryShelf implements Shelf {
  /** Oldest first. */
  readonly rows = new Map<string, Row>();
  weight = 0;

  trim(weight: number, now: number): void {
    for (const [key, row] of this.rows) {
      if (row.expires > now && (this.weight <= weight || this.rows.size === 1)) continue;
      this.rows.delete(key);
      this.weight -= row.weight;
    }
  }
}

/** The entries of one kind, by owner and key. */
export class MemoryTable {
  readonly #shelves: Shelves<EntryShelf>;

  constructor(caps?: Caps) {
    this.#shelves = new Shelves(() => new EntryShelf(), caps);
  }

  get(owner: string, key: string, now: number): Json | undefined {
    const row = this.#shelves.find(owner)?.rows.get(key);
    return row !== undefined && row.expires > now ? row.value : undefined;
  }

  owners(): Iterable<string> {
    return this.#shelves.owners();
  }

  keys(owner: string): string[] {
    return [...(this.#shelves.find(owner)?.rows.keys() ?? [])];
  }

  values(owner: string, now: number): Json[] {
    const rows = [...(this.#shelves.find(owner)?.rows.values() ?? [])];
    return rows.filter(({ expires }) => expires > now).map(({ value }) => value);
  }

  /** Sets a row, or removes it if `row` is undefined, and gives back the row that was there. */
  set(owner: string, key: string, row: Row | undefined, now: number): Row | undefined {
    const shelf = row === undefined ? this.#shelves.find(owner) : this.#shelves.open(owner);
    if (shelf === undefined) return undefined;
    const previous = shelf.rows.get(key);
    if (row === undefined) shelf.rows.delete(key);
    else shelf.rows.set(key, row);
    this.#shelves.changed(owner, shelf, (row?.weight ?? 0) - (previous?.weight ?? 0), now);
    return previous;
  }
}
