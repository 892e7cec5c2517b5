import { RateLimit } from "../http/rate.ts";

const FAILURES_PER_SECOND = 200;
const MOST_KNOWN = 10_000;

/**
 * Limits the failed token checks of each address, since a signature is costly to check. Behind a proxy everyone has one
 * address, so a token that passed last time is never held up. It is still checked in full.
 */
export class Strangers {
  readonly #failures = new RateLimit(FAILURES_PER_SECOND);
  /** Digests of tokens, the least recently used first. */
  readonly #known = new Set<string>();

  /** Rejects with an `HttpRefusal`, without calling `verify`, if the address has failed too often. */
  async check<T>(address: string, digest: string, verify: () => Promise<T>): Promise<T> {
    const isKnown = this.#known.has(digest);
    // Paid beforehand, so that checks under way count too.
    if (!isKnown) this.#failures.take(address);
    try {
      const verified = await verify();
      if (!isKnown) this.#failures.charge(address, -1);
      this.#known.delete(digest);
      this.#known.add(digest);
      if (this.#known.size > MOST_KNOWN) this.#known.delete(this.#known.values().next().value ?? "");
      return verified;
    } catch (error) {
      this.#known.delete(digest);
      throw error;
    }
  }
}
