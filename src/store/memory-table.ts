export interface Row<Value> {
  readonly value: Value;
  readonly expires: number;
  readonly weight: number;
}

/** How much weight one owner, and all owners together, may hold in a table whose rows can be evicted. */
export interface Caps {
  readonly owner: number;
  readonly total: number;
}

interface Shelf<Key, Value> {
  /** Oldest first. */
  readonly rows: Map<Key, Row<Value>>;
  weight: number;
}

const FIRST_SWEEP = 4096;

/** Rows by owner and key. Upkeep is done in bulk now and then, so that its cost per row stays constant. */
export class MemoryTable<Key, Value> {
  readonly #caps: Caps | undefined;
  readonly #shelves = new Map<string, Shelf<Key, Value>>();
  #weight = 0;
  #sweepAt: number;

  constructor(caps?: Caps) {
    this.#caps = caps;
    this.#sweepAt = caps?.total ?? FIRST_SWEEP;
  }

  get(owner: string, key: Key, now: number): Row<Value> | undefined {
    const row = this.#shelves.get(owner)?.rows.get(key);
    return row !== undefined && row.expires > now ? row : undefined;
  }

  owners(): Iterable<string> {
    return this.#shelves.keys();
  }

  keys(owner: string): Key[] {
    return [...(this.#shelves.get(owner)?.rows.keys() ?? [])];
  }

  values(owner: string, now: number, wanted: (value: Value) => boolean = () => true): Value[] {
    const values: Value[] = [];
    for (const { value, expires } of this.#shelves.get(owner)?.rows.values() ?? []) {
      if (expires > now && wanted(value)) values.push(value);
    }
    return values;
  }

  /** Sets a row, or removes it if `row` is undefined, and gives back the row that was there. */
  set(owner: string, key: Key, row: Row<Value> | undefined): Row<Value> | undefined {
    let shelf = this.#shelves.get(owner);
    if (shelf === undefined) {
      if (row === undefined) return undefined;
      shelf = { rows: new Map(), weight: 0 };
      this.#shelves.set(owner, shelf);
    }
    const previous = shelf.rows.get(key);
    const change = (row?.weight ?? 0) - (previous?.weight ?? 0);
    shelf.weight += change;
    this.#weight += change;
    if (row !== undefined) shelf.rows.set(key, row);
    else if (shelf.rows.delete(key) && shelf.rows.size === 0) this.#shelves.delete(owner);
    return previous;
  }

  /** To be called after a row was added for `owner`. */
  tidy(owner: string, now: number): void {
    const caps = this.#caps;
    if (caps !== undefined && this.#weight > caps.owner) {
      const shelf = this.#shelves.get(owner);
      if (shelf !== undefined && shelf.weight > caps.owner * 1.125) this.#trim(owner, shelf, caps.owner);
    }
    if (this.#weight <= this.#sweepAt) return;
    this.#removeExpired(now);
    if (caps !== undefined) this.#shrink(caps.total * 0.75, owner);
    this.#sweepAt = Math.max(caps?.total ?? FIRST_SWEEP, this.#weight * (caps === undefined ? 2 : 1.25));
  }

  /** Keeps the owner's newest row, however heavy. */
  #trim(owner: string, shelf: Shelf<Key, Value>, weight: number): void {
    for (const key of shelf.rows.keys()) {
      if (shelf.weight <= weight || shelf.rows.size === 1) return;
      this.set(owner, key, undefined);
    }
  }

  #removeExpired(now: number): void {
    for (const [owner, { rows }] of this.#shelves) {
      for (const [key, { expires }] of rows) if (expires <= now) this.set(owner, key, undefined);
    }
  }

  /** Takes from owners who hold more than an equal share. Only if that is not enough do the oldest owners go. */
  #shrink(weight: number, writer: string): void {
    const share = weight / this.#shelves.size;
    for (const [owner, shelf] of this.#shelves) {
      this.#trim(owner, shelf, Math.max(share, shelf.weight - (this.#weight - weight)));
    }
    for (const [owner, shelf] of this.#shelves) {
      if (this.#weight <= weight) return;
      if (owner === writer) continue;
      this.#shelves.delete(owner);
      this.#weight -= shelf.weight;
    }
  }
}
