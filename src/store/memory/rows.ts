import { type Columns, survivors, totalCap } from "./fair-share.ts";

/**
 * The rows of all owners, oldest first, for the two kinds that most decisions add to. They are held column by column,
 * and a row is an index: evicting then reads memory in order, and does not wait for it at each row.
 * Rows that were removed or have expired stay until the next eviction.
 */
export class Rows implements Columns {
  readonly owners: string[] = [];
  readonly weights: number[] = [];
  readonly expiries: number[] = [];
  /** The columns keep their room, so they may be longer than this. */
  count = 0;
  #weight = 0;
  #committed = 0;

  constructor(
    private readonly cap: number,
    /** The holder's own columns. It fills each of them for each row that it adds. */
    private readonly columns: readonly unknown[][],
    /** Rows have new indexes. */
    private readonly onRearranged: () => void,
  ) {}

  /** Gives the new row. */
  add(owner: string, weight: number, expires: number): number {
    const row = this.count++;
    this.owners[row] = owner;
    this.weights[row] = weight;
    this.expiries[row] = expires;
    this.#weight += weight;
    return row;
  }

  isLive(row: number, now: number): boolean {
    return (this.expiries[row] as number) > now;
  }

  /** Makes the row count as gone, and gives back a function that undoes that. */
  remove(row: number): () => void {
    const expires = this.expiries[row] as number;
    this.expiries[row] = -Infinity;
    return () => {
      this.expiries[row] = expires;
    };
  }

  /** Keeps what was added, and evicts if that is due. */
  commit(now: number): void {
    if (this.#weight > totalCap(this.cap)) this.#keep(survivors(this, this.cap, now));
    this.#committed = this.count;
  }

  /** Takes back what was added since the last commit. */
  rollBack(): void {
    this.#keep(new Int32Array(this.#committed).map((_, row) => row));
  }

  #keep(rows: Int32Array): void {
    const { owners, weights, expiries } = this;
    this.#weight = 0;
    // Numbers have a loop of their own, or V8 would box them.
    for (let to = 0; to < rows.length; to++) {
      const from = rows[to] as number;
      weights[to] = weights[from] as number;
      expiries[to] = expiries[from] as number;
      this.#weight += weights[to] as number;
    }
    for (const column of [owners, ...this.columns]) {
      for (let to = 0; to < rows.length; to++) column[to] = column[rows[to] as number];
      column.fill("", rows.length, this.count);
    }
    this.count = rows.length;
    this.onRearranged();
  }
}
