import { distance } from "fastest-levenshtein";

const LISTED_NAMES = 12;

/** Advice for a name that is not among `known`. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const names = [...known];
  if (names.length === 0) return undefined;
  const lower = name.toLowerCase();
  const nearest = names.reduce((a, b) => (distance(lower, b.toLowerCase()) < distance(lower, a.toLowerCase()) ? b : a));
  const isNear = distance(lower, nearest.toLowerCase()) <= Math.min(name.length - 1, Math.max(2, name.length / 3));
  if (isNear) return `Did you mean ${JSON.stringify(nearest)}?`;
  return names.length <= LISTED_NAMES ? `Choose from: ${names.join(", ")}.` : undefined;
}
