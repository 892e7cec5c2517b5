import { DAY } from "./duration.ts";
import type { Json, JsonObject } from "./json.ts";
import type { RequestId } from "./request.ts";
import type { Standing } from "./verdict.ts";

/**
 * Entries that may be evicted, with the weight that one owner may hold. An entry weighs 1, plus 1 for each full KiB.
 * Losing one only makes Remit ask again. Every other kind stays until it expires or is removed.
 */
export const EVICTABLE = { pending: 1000, origin: 50_000, failure: 4096, check: 1000, tally: 1000 } as const;
export const CALLS_PER_CALLER = 4096;
export const CALL_LIFETIME = 30 * DAY;

export type EntryKind = keyof typeof EVICTABLE | "answered" | "run" | "runs" | "closed" | "counter";

/** An allowed call, kept so that its result can be matched to it and its standing listed. */
export type CallRecord = {
  /** Unique in the store, and rising within one process. */
  readonly execution: number;
  /** Empty for a request that names no run. */
  readonly run: string;
  readonly id: RequestId | null;
  readonly tool: string;
  /** No result has been reported yet. */
  readonly open: boolean;
  /** Only for a mutation. */
  readonly standing?: Standing | undefined;
  /** What the policy needs at result time. Opaque to a store. */
  readonly notes?: JsonObject | undefined;
};

export type CallQuery = { readonly execution: number } | { readonly id: RequestId } | "all";

/** The state as one request sees it. Values are immutable. */
export interface Facts {
  /** Milliseconds since the epoch, by the store's clock. It never runs backwards. */
  readonly now: number;
  /** The store's own random key, for keyed hashes. */
  readonly secret: string;
  /** Whether other processes can see this store, so that an approval can wait in it. */
  readonly shared: boolean;
  /** An entry whose `expires` is `now` or earlier is gone. */
  get(kind: EntryKind, owner: string, key: string): Json | undefined;
  /** All of one owner's entries of a kind. Keys are not given back, since a store may keep only their hashes. */
  list(kind: EntryKind, owner: string): readonly Json[];
  /** One caller's calls in one run, oldest first. */
  calls(owner: string, run: string, query: CallQuery): readonly CallRecord[];
  /** A number that no other call in this store has or will have. A fresh store gives 1, 2, 3… */
  nextExecution(): number;
}

export type Effect =
  | {
      readonly type: "put";
      readonly kind: EntryKind;
      readonly owner: string;
      readonly key: string;
      readonly value: Json;
      /** `Infinity` for never. */
      readonly expires: number;
      readonly weight: number;
    }
  | { readonly type: "delete"; readonly kind: EntryKind; readonly owner: string; readonly key: string }
  /** Removes all of one owner's entries of a kind. */
  | { readonly type: "clear"; readonly kind: EntryKind; readonly owner: string }
  /** Calls are evictable: past `CALLS_PER_CALLER` in weight a caller's oldest go, and all go after 30 days. */
  | { readonly type: "addCall"; readonly owner: string; readonly call: CallRecord; readonly weight: number }
  /** Replaces the call with the same execution, if it is still held. */
  | { readonly type: "updateCall"; readonly owner: string; readonly call: CallRecord }
  | { readonly type: "dropCalls"; readonly owner: string; readonly run: string };

export function weightOf(length: number): number {
  return 1 + (length >> 10);
}
