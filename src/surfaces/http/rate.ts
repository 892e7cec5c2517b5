import { HttpRefusal } from "./refusal.ts";

const BURST = 1000;
const SWEEP_INTERVAL = 10_000;

/** Gives each key `perSecond` requests a second, and a burst of as many. */
export class RateLimit {
  /** For each key, when all that it has used will have been paid off. */
  readonly #paidOff = new Map<string, number>();
  #nextSweep = 0;

  constructor(readonly perSecond: number) {}

  /** Counts one request, or throws an `HttpRefusal` if the key is over its rate. */
  take(key: string): void {
    const early = (this.#paidOff.get(key) ?? 0) + 1000 / this.perSecond - performance.now() - BURST;
    if (early > 0) {
      const headers = { "retry-after": String(Math.ceil(early / 1000)) };
      throw new HttpRefusal(429, "rate_limited", `The limit is ${this.perSecond} requests a second.`, headers);
    }
    this.charge(key, 1);
  }

  /** Counts work that is already admitted, such as the rest of a batch. Later requests wait for it. */
  charge(key: string, count: number): void {
    const now = performance.now();
    this.#paidOff.set(key, Math.max(this.#paidOff.get(key) ?? 0, now) + (count * 1000) / this.perSecond);
    if (now < this.#nextSweep) return;
    this.#nextSweep = now + SWEEP_INTERVAL;
    for (const [other, time] of this.#paidOff) if (time < now) this.#paidOff.delete(other);
  }
}
