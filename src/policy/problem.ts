/** The keys and indexes that lead to a value in a JSON document. */
export type Place = readonly (string | number)[];

export interface Problem {
  readonly place: Place;
  /** One line in the policy author's words. */
  readonly message: string;
  /** What to do about it. */
  readonly help?: string | undefined;
  /** Point at the member's key, not its value. */
  readonly atKey?: boolean;
  /** Point at this many characters into a string value, such as a CEL expression. */
  readonly offset?: number | undefined;
}
