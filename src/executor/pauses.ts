const FIRST_PAUSE = 20;
const LONGEST_PAUSE = 500;
/** A longer delay overflows Node's timers, which then fire at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** Gives a function that pauses a little longer each time, so that quick news is heard soon and slow news costs little. */
export function pauses(signal: AbortSignal | undefined): (atMost?: number) => Promise<void> {
  let next = FIRST_PAUSE;
  return async (atMost = Infinity) => {
    const { setTimeout } = await import("node:timers/promises");
    await setTimeout(Math.max(0, Math.min(next, atMost)), undefined, { signal }).catch(() => {});
    next = Math.min(next * 2, LONGEST_PAUSE);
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
