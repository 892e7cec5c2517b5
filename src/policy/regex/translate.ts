import { type Matcher, re2Matcher } from "./re2.ts";
import type { Token } from "./tokens.ts";

const MOST_REPEATS = 1000;

/** The largest is slow to make and takes megabytes, so patterns share it only until the collector wants it. */
const alphabets = new Map<number, WeakRef<string[]>>();

/** Every code point up to `last`, in order, as runs that hold no surrogate code point. */
function alphabet(last: number): string[] {
  const made = alphabets.get(last)?.deref();
  if (made) return made;
  const runs = ["", ""];
  for (let first = 0; first <= last; first += 128) {
    if (first >= 0xd800 && first <= 0xdfff) continue;
    runs[first < 0xd800 ? 0 : 1] += String.fromCodePoint(...Array.from({ length: 128 }, (_, index) => first + index));
  }
  alphabets.set(last, new WeakRef(runs));
  return runs;
}

const escaped = (character: string | undefined) => `\\x{${character?.codePointAt(0)?.toString(16)}}`;

/** Asks the native engine which characters a token matches, so `\s`, `.` and `\p` keep their ECMAScript meaning. */
function spelledOut(token: string, flags: string, runs: readonly string[]): string {
  const stretches = runs.flatMap((run) => run.match(new RegExp(`(?:${token}){1,4096}`, `g${flags}`)) ?? []);
  const ranges = stretches.map((stretch) => `${escaped(stretch)}-${escaped([...stretch.slice(-2)].at(-1))}`);
  return ranges.length > 0 ? `[${ranges.join("")}]` : String.raw`[^\x{0}-\x{10ffff}]`;
}

function isExpressible({ kind, text }: Token, flags: string, last: number): boolean {
  // RE2 would take a count that is printed as 1e+21 for plain text.
  if (kind === "repeat") return (text.match(/\d+/g) ?? []).every((count) => Number(count) <= MOST_REPEATS);
  // V8 finds `\B` inside a surrogate pair.
  if (text === "\\B" && last > 0xffff) return false;
  // Where case is ignored, the long s and the Kelvin sign are word characters, but not to RE2.
  if (text === "\\b" || text === "\\B") return last <= 0x7f || !flags.includes("i");
  return kind !== "lookaround" && kind !== "other";
}

/** An ECMAScript pattern in RE2, for texts with no code point above `last`. Undefined if RE2 cannot express it. */
export function translatedMatcher(tokens: readonly Token[], flags: string, last: number): Matcher | undefined {
  if (!tokens.every((token) => isExpressible(token, flags, last))) return undefined;
  const runs = alphabet(last);
  const classes = new Map<string, string>();
  const parts = tokens.map(({ kind, text }) => {
    if (kind === "repeat") return text.replace(/\d+/g, (count) => String(Number(count)));
    if (kind !== "character") return kind === "group" ? "(?:" : text;
    if (!classes.has(text)) classes.set(text, spelledOut(text, flags, runs));
    return classes.get(text);
  });
  try {
    return re2Matcher(parts.join(""));
  } catch {
    // Nested repeats may multiply to more than RE2 takes.
    return undefined;
  }
}
