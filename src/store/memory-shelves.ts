/** One owner's rows. */
export interface Shelf {
  weight: number;
  /** Drops what has expired, and then the oldest rows down to `weight`, but never the newest. */
  trim(weight: number, now: number): void;
}

/** How much weight one owner, and all owners together, may hold where rows can be evicted. */
export interface Caps {
  readonly owner: number;
  readonly total: number;
}

const FIRST_SWEEP = 4096;

/** Shelves by owner, kept within their caps. Upkeep is done in bulk now and then, so its cost per row is constant. */
export class Shelves<S extends Shelf> {
  readonly #make: () => S;
  readonly #caps: Caps;
  readonly #byOwner = new Map<string, S>();
  #weight = 0;
  #sweepAt: number;

  constructor(make: () => S, caps?: Caps) {
    this.#make = make;
    this.#caps = caps ?? { owner: Infinity, total: Infinity };
    this.#sweepAt = caps?.total ?? FIRST_SWEEP;
  }

  owners(): Iterable<string> {
    return this.#byOwner.keys();
  }

  find(owner: string): S | undefined {
    return this.#byOwner.get(owner);
  }

  open(owner: string): S {
    let shelf = this.#byOwner.get(owner);
    if (shelf === undefined) {
      shelf = this.#make();
      this.#byOwner.set(owner, shelf);
    }
    return shelf;
  }

  /** To be called after rows that weigh `change` in all were added to a shelf, or taken from it. */
  changed(owner: string, shelf: S, change: number, now: number): void {
    shelf.weight += change;
    this.#weight += change;
    if (shelf.weight === 0) this.#byOwner.delete(owner);
    else if (shelf.weight > this.#caps.owner * 1.125) this.#trim(owner, shelf, this.#caps.owner, now);
    if (this.#weight > this.#sweepAt) this.#sweep(owner, now);
  }

  #trim(owner: string, shelf: S, weight: number, now: number): void {
    this.#weight -= shelf.weight;
    shelf.trim(weight, now);
    this.#weight += shelf.weight;
    if (shelf.weight === 0) this.#byOwner.delete(owner);
  }

  /** Takes from owners who hold more than an equal share. Only if that is not enough do the oldest owners go. */
  #sweep(writer: string, now: number): void {
    const { total } = this.#caps;
    const goal = total / 2;
    const share = goal / this.#byOwner.size;
    for (const [owner, shelf] of this.#byOwner) {
      this.#trim(owner, shelf, Math.max(share, shelf.weight - (this.#weight - goal)), now);
    }
    for (const [owner, shelf] of this.#byOwner) {
      if (this.#weight <= goal) break;
      if (owner === writer) continue;
      this.#byOwner.delete(owner);
      this.#weight -= shelf.weight;
    }
    this.#sweepAt = Math.max(total === Infinity ? FIRST_SWEEP : total, this.#weight * 2);
  }
}
