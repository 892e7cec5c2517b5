const MOST_REMEMBERED = 1_000_000;

/** Remembers spent permits in this process, each until it expires. Throws when full, since forgetting one would revive it. */
export function spendInMemory(): (id: string, expires: number) => boolean {
  const spent = new Map<string, number>();
  // Setting the clock back must not revive what has been forgotten.
  let forgottenUntil = 0;
  let nextSweep = 0;
  return (id, expires) => {
    const now = Date.now();
    if (now >= nextSweep) {
      nextSweep = now + 1000;
      for (const [oldId, oldExpiry] of spent) {
        if (oldExpiry > now) break;
        spent.delete(oldId);
        forgottenUntil = Math.max(forgottenUntil, oldExpiry);
      }
    }
    if (spent.has(id) || expires <= forgottenUntil) return false;
    if (spent.size >= MOST_REMEMBERED) throw new Error(`${MOST_REMEMBERED} unexpired permits are spent already.`);
    spent.set(id, expires);
    return true;
  };
}
