export const MAX_LINE_BYTES = 4 * 1024 * 1024;
export const MAX_DEPTH = 64;
export const MAX_VALUES = 100_000;
/** For a run's name and each text field of a caller, which become keys in the store and fields in the log. */
export const MAX_NAME_LENGTH = 1024;
export const MAX_ID_LENGTH = 8192;
export const MAX_TOKENS = 32;

export const TOO_DEEP = `It is nested more than ${MAX_DEPTH} levels deep.`;
export const TOO_MANY_VALUES = `It holds more than ${MAX_VALUES} values.`;

/** Input that the wire refuses. Not an `Error`: it is ordinary traffic, and a stack trace is slow to make. */
export class Unreadable {
  readonly problem: string;
  /** The line's id, if that could still be read. */
  readonly id: unknown;

  constructor(problem: string, id?: unknown) {
    this.problem = problem;
    this.id = id;
  }
}
