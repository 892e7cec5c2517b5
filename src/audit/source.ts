import type { Head, PruneEvent } from "./record.ts";

const POLL_INTERVAL = 200;

export interface LogLine {
  readonly text: string;
  /** Rises through the log. It means nothing outside its source. */
  readonly position: number;
  /** In a file that is read from its start, the line's number. */
  readonly number?: number | undefined;
  /** False for a file's last line while it has no newline. */
  readonly ended?: boolean | undefined;
}

/** Lets a source skip lines that cannot match. It may give more. */
export interface Search {
  readonly containing?: readonly string[] | undefined;
  readonly containingAny?: readonly string[] | undefined;
  /** An ISO time. */
  readonly since?: string | undefined;
  /** The lowest position to give. */
  readonly from?: number | undefined;
}

export type Batches = AsyncIterable<readonly LogLine[]>;

/** Where a log is kept. Lines come in batches, so memory stays bounded however long the log is. */
export interface LogSource {
  readonly location: string;
  oldestFirst(search: Search): Batches;
  newestFirst(search: Search, before: number | undefined): Batches;
  /** All that there is, and then what arrives. */
  follow(search: Search): Batches;
  /** A store's own note of where each chain ends. A chain that it has lost is `undefined`. A file has no such note. */
  heads(): Promise<readonly (Head | undefined)[] | undefined>;
  /** Logs a `prune` record on each of these chains, and removes its records up to and including that one. */
  prune(through: readonly Head[], last: LogLine): Promise<void>;
  close(): Promise<void>;
}

export function pruneEvent({ seq, hash }: Head): PruneEvent {
  return { type: "prune", through: { seq, hash } };
}

/** Waits before the next look at a log. */
export function nextPoll(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL));
}
