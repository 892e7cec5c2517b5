import { LONGEST_TIMER } from "../core/duration.ts";

interface TimeLimit {
  readonly signal: AbortSignal;
  /** Stops the timer, and stops listening to `cancel`. */
  release(): void;
}

/** Its signal fires with `cancel`, or with `late()` once the time is up. */
export function timeLimit(milliseconds: number, cancel: AbortSignal | undefined, late: () => Error): TimeLimit {
  const controller = new AbortController();
  const timer = milliseconds > LONGEST_TIMER ? undefined : setTimeout(() => controller.abort(late()), milliseconds);
  const cancelled = () => controller.abort(cancel?.reason);
  cancel?.addEventListener("abort", cancelled);
  return {
    signal: controller.signal,
    release() {
      clearTimeout(timer);
      cancel?.removeEventListener("abort", cancelled);
    },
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
