import { UserError } from "../user-error.ts";

export const LIMITS = {
  /** Characters in a line. */
  length: 262_144,
  /** Commands inside commands: groups, substitutions, wrappers and calls. */
  depth: 40,
  /** Commands, words and files looked at, counting each pass of a loop. */
  steps: 20_000,
  /** Words that one word expands to, and words or flags in one command. */
  words: 2_000,
  /** States that the shell could be in at one point. */
  worlds: 64,
  /** Variables that a line sets. */
  variables: 100,
  /** Characters in a path, a pattern or a variable that is followed. */
  text: 4_096,
  /** Entries in all the folders that a line reads, copies or removes whole. */
  entries: 200_000,
} as const;

/** Ends the reading of a line, or of a search's pattern, that is past a limit. */
export class TooComplex extends UserError {
  constructor(readonly why: string) {
    super(`The call ${why}.`);
  }
}

export function limit(count: number, name: keyof typeof LIMITS): void {
  if (count > LIMITS[name]) throw new TooComplex(`is too complex to judge (the limit on ${name} is ${LIMITS[name]})`);
}

/** The work done on one line. */
export class Steps {
  #spent = 0;
  #entries = 0;

  spend(steps: number): void {
    this.#spent += steps;
    limit(this.#spent, "steps");
  }

  /** Counts a folder's entries. Past that limit the rest of the line is still read, since it may be denied. */
  mayLookAt(entries: number): boolean {
    this.#entries += entries;
    return this.#entries <= LIMITS.entries;
  }
}
