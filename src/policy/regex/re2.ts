import { once } from "../../core/once.ts";
import { affords, clocked, timed } from "./allowance.ts";
import type { Token } from "./tokens.ts";

export type Matcher = (text: string) => boolean;

const library = once(() => (require("re2js") as typeof import("re2js")).RE2JS);

/** About how many native steps one step of re2js takes. */
const SLOWDOWN = 10;
/** Up to this many steps, starting a timer would cost more than it could save. */
const BRIEF = 1_000_000;

/** Throws if RE2 cannot read the pattern. */
export function re2Matcher(source: string): Matcher {
  let program = library().compile(source);
  const size = program.programSize();
  return (text) => {
    const worstCase = SLOWDOWN * size * text.length;
    if (affords(worstCase)) return program.test(text);
    if (worstCase <= BRIEF) return clocked(() => program.test(text));
    // Linear time is still long for a large pattern on megabytes of text.
    try {
      return timed(() => program.test(text));
    } catch (error) {
      // The interruption may have left the program's caches half written.
      program = library().compile(source);
      throw error;
    }
  };
}

/** Every code point up to `last`, in order, as runs that hold no surrogate code point. */
function alphabet(last: number): string[] {
  const runs = ["", ""];
  for (let first = 0; first <= last; first += 128) {
    if (first >= 0xd800 && first <= 0xdfff) continue;
    runs[first < 0xd800 ? 0 : 1] += String.fromCodePoint(...Array.from({ length: 128 }, (_, index) => first + index));
  }
  return runs;
}

const escaped = (character: string | undefined) => `\\x{${character?.codePointAt(0)?.toString(16)}}`;

/** Asks the native engine which characters a token matches, so `\s`, `.` and `\p` keep their ECMAScript meaning. */
function spelledOut(token: string, flags: string, runs: readonly string[]): string {
  const stretches = runs.flatMap((run) => run.match(new RegExp(`(?:${token}){1,4096}`, `g${flags}`)) ?? []);
  const ranges = stretches.map((stretch) => `${escaped(stretch)}-${escaped([...stretch.slice(-2)].at(-1))}`);
  return ranges.length > 0 ? `[${ranges.join("")}]` : String.raw`[^\x{0}-\x{10ffff}]`;
}

/** An ECMAScript pattern in RE2, for texts with no code point above `last`. Undefined if RE2 cannot express it. */
export function translatedMatcher(tokens: readonly Token[], flags: string, last: number): Matcher | undefined {
  if (tokens.some(({ kind }) => kind === "lookaround" || kind === "other")) return undefined;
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
    // RE2 takes no repeat count above 1,000.
    return undefined;
  }
}
