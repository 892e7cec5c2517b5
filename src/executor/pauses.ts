const FIRST_PAUSE = 20;

/**
 * Gives a function that pauses longer each time, so that quick news is heard soon and slow news costs little.
 * A pause is cut short by the signal, and at the time `until`.
 */
export function pauses(signal: AbortSignal | undefined, longest: number, until: number): () => Promise<void> {
  let next = FIRST_PAUSE;
  return async () => {
    const { setTimeout } = await import("node:timers/promises");
    const delay = Math.max(FIRST_PAUSE, Math.min(next, until - performance.now()));
    await setTimeout(delay, undefined, { signal }).catch(() => {});
    next = Math.min(next * 2, longest);
  };
}
