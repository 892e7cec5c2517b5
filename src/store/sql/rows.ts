import type { EntryKind } from "../../core/state.ts";
import type { Name } from "./names.ts";

/** One owner's entries of one kind. */
export interface Shelf {
  readonly kind: EntryKind;
  readonly owner: Name;
}

export interface EntryAddress extends Shelf {
  readonly key: Name;
}

/** One caller's calls in one run. */
export interface RunAddress {
  readonly owner: Name;
  readonly run: Name;
}

export interface CallAddress extends RunAddress {
  readonly execution?: number;
  readonly id?: Name;
}

interface Content {
  readonly expires: number;
  readonly weight: number;
  /** JSON text. */
  readonly value: string;
}

export interface EntryRow extends EntryAddress, Content {}
export interface CallRow extends Required<CallAddress>, Content {}

/** What a transaction leaves behind, to be written in this order. */
export interface Changes extends EntryChanges, CallChanges {}

export interface EntryChanges {
  readonly cleared: Shelf[];
  readonly deleted: EntryAddress[];
  readonly put: EntryRow[];
}

export interface CallChanges {
  readonly dropped: RunAddress[];
  readonly added: CallRow[];
  readonly updated: (RunAddress & Pick<CallRow, "execution" | "value">)[];
}

/** The live rows as they were when a transaction began, oldest first. */
export interface StoredRows {
  entry(address: EntryAddress): string | undefined;
  entries(shelf: Shelf): readonly Pick<EntryRow, "key" | "value">[];
  calls(address: CallAddress): readonly Pick<CallRow, "value">[];
  nextExecution(): number;
}

export function isEmpty(changes: Changes): boolean {
  return Object.values(changes).every((rows) => rows.length === 0);
}
