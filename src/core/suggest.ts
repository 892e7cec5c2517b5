import { distance } from "fastest-levenshtein";

const LISTED_NAMES = 12;

/** The known name that `name` may be a slip for. */
export function nearMiss(name: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const gap = (other: string) => distance(name.toLowerCase(), other.toLowerCase());
  const nearest = known.reduce((a, b) => (gap(b) < gap(a) ? b : a));
  return gap(nearest) <= Math.min(name.length - 1, Math.max(2, name.length / 3)) ? nearest : undefined;
}

/** Advice for a name that is not among `known`. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const names = [...known];
  const meant = nearMiss(name, names);
  if (meant !== undefined) return `Did you mean ${JSON.stringify(meant)}?`;
  return names.length > 0 && names.length <= LISTED_NAMES ? `Choose from: ${names.join(", ")}.` : undefined;
}

/** Names the first option that `taker` does not know. Ignoring it would drop a setting without a word. */
export function strayOption(taker: string, options: object, known: readonly string[]): string | undefined {
  const stray = Object.keys(options).find((key) => !known.includes(key));
  return stray === undefined ? undefined : `${taker} has no option ${JSON.stringify(stray)}. ${suggest(stray, known)}`;
}
