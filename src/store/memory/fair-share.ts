/** A row that the memory store may evict. */
export interface Weighed {
  readonly owner: string;
  readonly weight: number;
  readonly expires: number;
}

/** What all owners together may hold, where one may hold `cap`. Evicting in bulk then costs the same for each row. */
export function totalCap(cap: number): number {
  return 2 * cap;
}

/**
 * Marks with 1 the rows, given oldest first, that stay. Each owner keeps its newest, up to the cap. If that frees too
 * little, half go, from those who hold most, so that a flood costs its own owner first.
 */
export function survivors(rows: readonly Weighed[], cap: number, now: number): Uint8Array {
  const depths = depthsOf(rows, cap, now);
  const weightAtDepth = new Float64Array(cap + 1);
  for (let index = 0; index < rows.length; index++) {
    (weightAtDepth[depths[index] as number] as number) += (rows[index] as Weighed).weight;
  }
  const withinCaps = weightAtDepth.subarray(0, cap).reduce((sum, weight) => sum + weight, 0);

  // Whole depths are kept while there is room, and of the last one the newest rows.
  let room = withinCaps <= totalCap(cap) * (7 / 8) ? withinCaps : totalCap(cap) / 2;
  let last = 0;
  while (last < cap - 1 && (weightAtDepth[last] as number) < room) room -= weightAtDepth[last++] as number;
  const stays = new Uint8Array(rows.length);
  for (let index = rows.length - 1; index >= 0; index--) {
    const depth = depths[index] as number;
    stays[index] = Number(depth < last || (depth === last && room > 0));
    if (depth === last) room -= (rows[index] as Weighed).weight;
  }
  return stays;
}

/** For each row, the weight of its owner's newer ones. It is `cap` for a row that is past the cap or has expired. */
function depthsOf(rows: readonly Weighed[], cap: number, now: number): Int32Array {
  const depths = new Int32Array(rows.length).fill(cap);
  const owners = new Map<string, { held: number }>();
  for (let index = rows.length - 1; index >= 0; index--) {
    const { owner, weight, expires } = rows[index] as Weighed;
    if (expires <= now) continue;
    let tally = owners.get(owner);
    if (tally === undefined) {
      tally = { held: 0 };
      owners.set(owner, tally);
    }
    depths[index] = Math.min(tally.held, cap);
    tally.held += weight;
  }
  return depths;
}
