/** Rows that the memory store may evict, oldest first, column by column. */
export interface Columns {
  readonly count: number;
  readonly owners: readonly string[];
  readonly weights: readonly number[];
  readonly expiries: readonly number[];
}

/** What all owners together may hold, where one may hold `cap`. Evicting in bulk then costs the same for each row. */
export function totalCap(cap: number): number {
  return 2 * cap;
}

/**
 * The indexes of the rows that stay, in order. Each owner keeps its newest, up to the cap. If that frees too little,
 * half go, from those who hold most, so that a flood costs its own owner first.
 */
export function survivors(columns: Columns, cap: number, now: number): Int32Array {
  const { weights } = columns;
  const depths = depthsOf(columns, cap, now);
  const weightAtDepth = new Int32Array(cap + 1);
  let withinCaps = 0;
  for (let row = 0; row < depths.length; row++) {
    (weightAtDepth[depths[row] as number] as number) += weights[row] as number;
    if (depths[row] !== cap) withinCaps += weights[row] as number;
  }

  // Whole depths are kept while there is room, and of the last one the newest rows.
  let room = withinCaps <= totalCap(cap) * (7 / 8) ? withinCaps : totalCap(cap) / 2;
  let last = 0;
  while (last < cap - 1 && (weightAtDepth[last] as number) < room) room -= weightAtDepth[last++] as number;
  const rows = new Int32Array(depths.length);
  let first = rows.length;
  for (let row = depths.length - 1; row >= 0; row--) {
    const depth = depths[row] as number;
    if (depth < last || (depth === last && room > 0)) rows[--first] = row;
    if (depth === last) room -= weights[row] as number;
  }
  return rows.subarray(first);
}

/** For each row, the weight of its owner's newer ones. It is `cap` for a row that is past the cap or has expired. */
function depthsOf({ count, owners, weights, expiries }: Columns, cap: number, now: number): Int32Array {
  const depths = new Int32Array(count).fill(cap);
  const tallies = new Map<string, { held: number }>();
  for (let row = count - 1; row >= 0; row--) {
    if ((expiries[row] as number) <= now) continue;
    const owner = owners[row] as string;
    let tally = tallies.get(owner);
    if (tally === undefined) {
      tally = { held: 0 };
      tallies.set(owner, tally);
    }
    depths[row] = Math.min(tally.held, cap);
    tally.held += weights[row] as number;
  }
  return depths;
}
