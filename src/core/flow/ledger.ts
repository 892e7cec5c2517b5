import { keyedHash } from "../crypto.ts";
import type { Json } from "../json.ts";
import type { Run } from "../run.ts";
import { weightOf } from "../state.ts";
import { read, type Step, write } from "../step.ts";

/** One run's origins. Texts go in and are asked for, but only their keyed hashes are stored. */
export interface Ledger {
  hash(kind: string, text: string): string;
  get<T extends Json>(hash: string): T | undefined;
  put(hash: string, value: Json): void;
}

/** A request that names no run has no ledger: its caller's conversations could not be told apart. */
export function ledgerOf(step: Step, { owner, record }: Run): Ledger | undefined {
  if (record.id === "") return undefined;
  return {
    // With the owner in it, a hash does not show that two runs saw the same value. JSON keeps lone surrogates apart.
    hash: (kind, text) => keyedHash(step.facts.secret, JSON.stringify([owner, kind, text])),
    get: (key) => read(step, { kind: "origin", owner, key }),
    put: (key, value) => write(step, { kind: "origin", owner, key }, value, Infinity, weightOf(String(value).length)),
  };
}

/** At most `most` items, from both ends: what matters in a long text is seldom in its middle. */
export function bothEnds<T>(items: readonly T[], most: number): readonly T[] {
  return items.length <= most ? items : [...items.slice(0, most / 2), ...items.slice(-most / 2)];
}
