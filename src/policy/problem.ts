import { closest, distance } from "fastest-levenshtein";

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

const LISTED_NAMES = 12;

/** Advice for a name that is not among `known`. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const names = [...known];
  if (names.length === 0) return undefined;
  const nearest = closest(name, names);
  const isNear = distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3);
  if (isNear) return `Did you mean ${JSON.stringify(nearest)}?`;
  return names.length <= LISTED_NAMES ? `Choose from: ${names.join(", ")}.` : undefined;
}
