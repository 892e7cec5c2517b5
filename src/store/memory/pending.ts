import type { Json } from "../../core/json.ts";
import { EVICTABLE } from "../../core/state.ts";
import { Rows } from "./rows.ts";
import type { Put, Table, Undo } from "./table.ts";

const BUCKET_BITS = 13;
/** Of an owner, only the end is hashed, which is where ids differ. */
const OWNER_CHARACTERS = 4;
const NONE = -1;

/** Unsigned pending actions. They come and go all the time, and a `Map` would leave its old tables behind as garbage. */
export class MemoryPending implements Table {
  readonly #keys: string[] = [];
  readonly #values: Json[] = [];
  readonly #buckets: number[] = [];
  readonly rows = new Rows(EVICTABLE.pending, [this.#keys, this.#values, this.#buckets], () => this.#relink());
  /** For each bucket its newest row, and for each row the next older one of its bucket. */
  readonly #newest = new Int32Array(2 ** BUCKET_BITS).fill(NONE);
  readonly #older: number[] = [];

  constructor(private readonly undo: Undo) {}

  get(owner: string, key: string, now: number): Json | undefined {
    const row = this.#find(bucketOf(owner, key), owner, key, now);
    return row === NONE ? undefined : this.#values[row];
  }

  values(owner: string | undefined, now: number): Json[] {
    return this.#live(owner, now).map((row) => this.#values[row] as Json);
  }

  put({ owner, key, value, weight, expires }: Put): void {
    const bucket = bucketOf(owner, key);
    this.#remove(this.#find(bucket, owner, key, -Infinity));
    const row = this.rows.add(owner, weight, expires);
    this.#keys[row] = key;
    this.#values[row] = value;
    this.#buckets[row] = bucket;
    this.#link(row);
  }

  delete(owner: string, key: string): void {
    this.#remove(this.#find(bucketOf(owner, key), owner, key, -Infinity));
  }

  clear(owner: string): void {
    for (const row of this.#live(owner, -Infinity)) this.#remove(row);
  }

  #remove(row: number): void {
    if (row !== NONE) this.undo.push(this.rows.remove(row));
  }

  #live(owner: string | undefined, now: number): number[] {
    const { rows } = this;
    const all = Array.from({ length: rows.count }, (_, row) => row);
    return all.filter((row) => rows.isLive(row, now) && (owner === undefined || rows.owners[row] === owner));
  }

  #find(bucket: number, owner: string, key: string, now: number): number {
    for (let row = this.#newest[bucket] as number; row !== NONE; row = this.#older[row] as number) {
      if (this.#keys[row] === key && this.rows.owners[row] === owner && this.rows.isLive(row, now)) return row;
    }
    return NONE;
  }

  #link(row: number): void {
    const bucket = this.#buckets[row] as number;
    this.#older[row] = this.#newest[bucket] as number;
    this.#newest[bucket] = row;
  }

  #relink(): void {
    this.#newest.fill(NONE);
    for (let row = 0; row < this.rows.count; row++) this.#link(row);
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
