import { onTestFinished, vi } from "vitest";

export const [SECOND, MINUTE, DAY] = [1000, 60_000, 86_400_000];
export const MIB = 2 ** 20;

export const text = (length, start = "") => start.padEnd(length, "a");
export const list = (length, item) => Array.from({ length }, (_, index) => item(index));
/** The memory store evicts once it holds twice a cap. */
export const overCap = (cap) => 2 * cap + 1;

/** Until the test ends, clocks and timers move only when it moves them. Sockets and processes go on working. */
export function stopTheClock() {
  vi.useFakeTimers({ now: Date.parse("2030-01-01"), toFake: ["Date", "performance", "setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
}

/** Moves the stopped clock to just before `limit`, and then to it. Whether `work` ended then, and no sooner. */
export async function endsAt(limit, work: Promise<unknown>) {
  let hasEnded = false;
  work.catch(() => {}).then(() => (hasEnded = true));
  await vi.advanceTimersByTimeAsync(limit - 1);
  const early = hasEnded;
  await vi.advanceTimersByTimeAsync(1);
  await work.catch(() => {});
  return !early;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function withResolvers() {
  const resolvers = {};
  resolvers.promise = new Promise((resolve) => (resolvers.resolve = resolve));
  return resolvers;
}
