import { survivors, totalCap } from "./fair-share.ts";

/** Holds one row after another. A new object for each would outlive the young heap, which made collecting it slow. */
export abstract class Slot {
  owner = "";
  weight = 0;
  expires = -Infinity;

  /** Lets go of whatever may be large. */
  abstract empty(): void;

  /** Makes it count as gone, and gives back a function that undoes that. */
  remove(): () => void {
    const { expires } = this;
    this.expires = -Infinity;
    return () => {
      this.expires = expires;
    };
  }
}

/** The rows of all owners in one list, for the two kinds that most decisions add to. */
export class Slots<S extends Slot> {
  /** Oldest first. Those that were removed or have expired stay until the next eviction. */
  readonly used: S[] = [];
  readonly #spare: S[] = [];
  #weight = 0;
  #committed = 0;

  constructor(
    private readonly make: () => S,
    private readonly cap: number,
    private readonly onRearranged: () => void,
  ) {}

  add(owner: string, weight: number, expires: number): S {
    const slot = this.#spare.pop() ?? this.make();
    slot.owner = owner;
    slot.weight = weight;
    slot.expires = expires;
    this.used.push(slot);
    this.#weight += weight;
    return slot;
  }

  /** Keeps what was added, and evicts if that is due. */
  commit(now: number): void {
    if (this.#weight > totalCap(this.cap)) this.#keep(survivors(this.used, this.cap, now));
    this.#committed = this.used.length;
  }

  /** Takes back what was added since the last commit. */
  rollBack(): void {
    this.#keep(new Uint8Array(this.#committed).fill(1));
  }

  #keep(stays: Uint8Array): void {
    const { used } = this;
    let count = 0;
    for (let index = 0; index < used.length; index++) {
      const slot = used[index] as S;
      if (stays[index] === 1) {
        used[count++] = slot;
      } else {
        this.#weight -= slot.weight;
        slot.empty();
        this.#spare.push(slot);
      }
    }
    used.length = count;
    this.onRearranged();
  }
}
