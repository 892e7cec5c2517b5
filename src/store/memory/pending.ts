import type { Json } from "../../core/json.ts";
import { EVICTABLE } from "../../core/state.ts";
import { Slot, Slots } from "./slots.ts";
import type { Put, Table, Undo } from "./table.ts";

const BUCKET_BITS = 12;
/** Of an owner, only the end is hashed, which is where ids differ. */
const OWNER_CHARACTERS = 4;

class PendingSlot extends Slot {
  key = "";
  value: Json = null;
  bucket = 0;
  /** The next older slot of its bucket. */
  next: PendingSlot | undefined = undefined;

  empty(): void {
    this.owner = this.key = "";
    this.value = null;
  }
}

/** Unsigned pending actions. They come and go all the time, and a `Map` would leave its old tables behind as garbage. */
export class MemoryPending implements Table {
  readonly slots = new Slots(
    () => new PendingSlot(),
    EVICTABLE.pending,
    () => this.#relink(),
  );
  readonly #buckets = new Array<PendingSlot | undefined>(2 ** BUCKET_BITS).fill(undefined);

  constructor(private readonly undo: Undo) {}

  get(owner: string, key: string, now: number): Json | undefined {
    return this.#find(owner, key, now)?.value;
  }

  values(owner: string | undefined, now: number): Json[] {
    return this.#live(owner, now).map(({ value }) => value);
  }

  put({ owner, key, value, weight, expires }: Put): void {
    this.delete(owner, key);
    const slot = this.slots.add(owner, weight, expires);
    slot.key = key;
    slot.value = value;
    slot.bucket = bucketOf(owner, key);
    this.#link(slot);
  }

  delete(owner: string, key: string): void {
    const slot = this.#find(owner, key, -Infinity);
    if (slot !== undefined) this.undo.push(slot.remove());
  }

  clear(owner: string): void {
    for (const slot of this.#live(owner, -Infinity)) this.undo.push(slot.remove());
  }

  #live(owner: string | undefined, now: number): PendingSlot[] {
    return this.slots.used.filter((slot) => slot.expires > now && slot.owner === (owner ?? slot.owner));
  }

  #find(owner: string, key: string, now: number): PendingSlot | undefined {
    let slot = this.#buckets[bucketOf(owner, key)];
    while (slot !== undefined && !(slot.expires > now && slot.key === key && slot.owner === owner)) slot = slot.next;
    return slot;
  }

  #link(slot: PendingSlot): void {
    slot.next = this.#buckets[slot.bucket];
    this.#buckets[slot.bucket] = slot;
  }

  #relink(): void {
    this.#buckets.fill(undefined);
    for (const slot of this.slots.used) this.#link(slot);
  }
}

function bucketOf(owner: string, key: string): number {
  return hashFrom(hashFrom(0, key, 0), owner, Math.max(0, owner.length - OWNER_CHARACTERS)) >>> (32 - BUCKET_BITS);
}

function hashFrom(seed: number, text: string, start: number): number {
  let hash = seed;
  for (let at = start; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
  return hash;
}
