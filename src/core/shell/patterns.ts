import { limit } from "./limits.ts";

/** One piece of a glob for a single name. */
type Token = "*" | "?" | { readonly character: string };

/** Whether marked text holds a wildcard that is not behind a backslash. */
export function isPattern(text: string): boolean {
  const bare = text.replace(/\\./gs, "_");
  return /[*?]/.test(bare) || (bare.includes("[") && bare.lastIndexOf("]") > bare.indexOf("["));
}

/**
 * A bracket is read as `?`, which matches all that it does. From a bracket with anything but plain members, whose end
 * is easy to misplace, the rest is read as `*`.
 */
function tokensOf(pattern: string): Token[] {
  limit(pattern.length, "text");
  return (pattern.match(/\\.|\[[!^]?[\w.,+-]+\]|\[.*\].*|\*+|./gsu) ?? []).map((piece) => {
    if (piece.length > 1 && piece.startsWith("[")) return /^\[[!^]?[\w.,+-]+\]$/.test(piece) ? "?" : "*";
    if (piece.startsWith("*")) return "*";
    return piece === "?" ? "?" : { character: piece.replace(/^\\(?=.)/s, "") };
  });
}

const sameLetter = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

/** A short text that both lists of tokens match, in any letter case. */
function common(left: readonly Token[], right: readonly Token[]): string | undefined {
  const found = new Map([[0, ""]]);
  const width = right.length + 1;
  // A Map yields the entries that are added while it is walked, so this searches breadth first.
  for (const [state, text] of found) {
    const one = left[Math.floor(state / width)];
    const other = right[state % width];
    if (!one && !other) return text;
    const reach = (step: number, more = "") => found.has(state + step) || found.set(state + step, text + more);
    if (one === "*") reach(width);
    if (other === "*") reach(1);
    if (!one || !other) continue;
    const [first = "x", second = first] = [one, other].flatMap((token) =>
      typeof token === "string" ? [] : token.character,
    );
    if (sameLetter(first, second)) reach((one === "*" ? 0 : width) + (other === "*" ? 0 : 1), first);
  }
  return undefined;
}

const literal = (text: string): Token[] => [...text].map((character) => ({ character }));

/** A test of whole names. It errs on the side of matching: it ignores case and what a bracket holds. */
export function matcher(pattern: string): (name: string) => boolean {
  const tokens = tokensOf(pattern);
  // Most names lack one of the pattern's characters, which saves the search.
  const needed = tokens.flatMap((token) => (typeof token === "string" ? [] : (token.character.match(/[ -~]/) ?? [])));
  const hasAll = (name: string) => needed.every((character) => name.includes(character.toLowerCase()));
  return (name) => hasAll(name.toLowerCase()) && common(tokens, literal(name)) !== undefined;
}

/** Bash's wildcards do not match a leading dot. */
export const reachesHidden = (pattern: string) => /^\\?\./.test(pattern);

/** A name that Bash could find for `pattern` and that the glob `other` matches too, if there is one. */
export function witness(pattern: string, other: string): string | undefined {
  if (other.startsWith(".") && !reachesHidden(pattern)) return undefined;
  const name = common(tokensOf(pattern), tokensOf(other));
  return name?.startsWith(".") && !reachesHidden(pattern) ? `x${name}` : name;
}

/** `${value#pattern}` and its kin, for a pattern of plain characters, `*` and `?`. */
export function trim(value: string, pattern: string, operator: "#" | "##" | "%" | "%%"): string | undefined {
  if (pattern.split("*").length > 2 || value.length > 256) return undefined;
  const whole = new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("?", ".").replace("*", ".*")}$`, "su");
  const cuts = Array.from({ length: value.length + 1 }, (_, cut) => cut);
  const fromStart = operator.startsWith("#");
  const matching = cuts.filter((cut) => whole.test(fromStart ? value.slice(0, cut) : value.slice(cut)));
  const cut = matching.at(operator === "#" || operator === "%%" ? 0 : -1);
  if (cut === undefined) return value;
  return fromStart ? value.slice(cut) : value.slice(0, cut);
}
