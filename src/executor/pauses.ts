const FIRST_PAUSE = 20;
/** A longer delay overflows Node's timers, which then fire at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/**
 * Gives a function that pauses longer each time, so that quick news is heard soon and slow news costs little.
 * A pause is cut short by the signal, and at the time `until`.
 */
export function pauses(signal: AbortSignal | undefined, longest: number, until: number): () => Promise<void> {
  let next = FIRST_PAUSE;
  return async () => {
    const { setTimeout } = await import("node:timers/promises");
    await setTimeout(Math.max(FIRST_PAUSE, Math.min(next, until - performance.now())), undefined, { signal }).catch(
      () => {},
    );
    next = Math.min(next * 2, longest);
  };
}

/** Settles as `work` does, or rejects with the signal's reason as soon as that fires. */
export async function unlessAborted<T>(signal: AbortSignal | undefined, work: () => T | Promise<T>): Promise<T> {
  if (signal === undefined) return work();
  signal.throwIfAborted();
  let onAbort = () => {};
  const aborted = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
  });
  try {
    return await Promise.race([aborted, (async () => work())()]);
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}
