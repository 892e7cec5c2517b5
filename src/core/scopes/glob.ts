import { once } from "../once.ts";
import { isPlainAscii } from "../text.ts";
import { below, foldingsOf, fullPath, isAbsolute, isWindowsPath, segmentsOf, tidy } from "./path-text.ts";

const picomatch = once(() => require("picomatch/posix") as typeof import("picomatch"));
const re2 = once(() => require("re2js") as typeof import("re2js"));

const WILDCARD = /[*?[{\\]/;
const ASTRAL = /[\u{10000}-\u{10ffff}]/u;
const ANY_DEPTH = "**";
const LONGEST_GLOB = 4096;

type NameTest = (name: string) => boolean;
type Step = typeof ANY_DEPTH | NameTest;

/** A glob, split into a plain folder, whose links can be resolved, and a step for each segment below it. */
export interface Glob {
  readonly text: string;
  /** Absent if the steps may match from the top of any path. */
  readonly base: string | undefined;
  readonly steps: readonly Step[];
  /** It starts with `**` and holds in every root, so it goes on matching whatever is moved between them. */
  readonly floats: boolean;
}

/** Whether a glob matches a path, or could match below it: with a part of it already met ("begun"), or from its start. */
export type Reach = "match" | "begun" | "deeper" | "no";

/** Folding drops invisible characters, which can bring the parts of some syntax together. */
export function globProblem(glob: string): string | undefined {
  return (
    spellingProblem(glob) ?? (isPlainAscii(glob) ? undefined : foldingsOf(glob).map(spellingProblem).find(Boolean))
  );
}

function spellingProblem(glob: string): string | undefined {
  if (glob.trim() !== glob || glob === "") return "A glob cannot be empty, or start or end with a space.";
  if (glob.length > LONGEST_GLOB) return `A glob can have at most ${LONGEST_GLOB} characters.`;
  if (/[\p{Cc}\u2028\u2029]/u.test(glob)) return 'A glob cannot hold a line break or control character. Write "?".';
  if (glob.startsWith("!")) return "A glob cannot be negated: `except` only takes paths away.";
  if (/^~[^/]*\//.test(glob)) return 'Remit does not expand "~". Write the full path, or start with "**/".';
  if (/[!@?*+]\(/.test(glob)) return 'Extended globs are not supported. For a choice, write "{a,b}".';
  if (/(?<!\\)\{[^}]*$/.test(glob)) return 'A "{" is never closed.';
  if (/\{[^}]*\//.test(glob)) return 'A choice in braces cannot hold "/". Write one glob for each path.';
  if (/\\(?![*?[\]{}\\])/.test(glob) && !isWindowsPath(glob)) return 'Separate the folders of a glob with "/".';
  if (/[*?[{].*\/\.\.(?:\/|$)/.test(glob)) return 'A glob cannot have ".." after a wildcard.';
  if (/\{[^}]*\.\./.test(glob)) return 'Ranges in braces are not supported. Write "[1-9]", or list the choices.';
  if (/\[.*\[:/.test(glob)) return 'Named classes are not supported. Write a range, such as "[a-z]".';
  if (foldingsOf(glob).some(hasBackwardRange)) {
    return 'A range must run upwards, as in "[a-z]". Escape a plain bracket.';
  }
  return undefined;
}

/** Picomatch would take such a glob to match nothing. */
function hasBackwardRange(glob: string): boolean {
  const sets = Array.from(glob.matchAll(/(?<!\\)\[[!^]?([^\]]*)\]/g), ([, members = ""]) => members);
  return sets.flatMap((set) => [...set.matchAll(/(.)-(.)/g)]).some(([, low = "", high = ""]) => low > high);
}

export function spareProblem(name: string): string | undefined {
  return /^\s|^$|[/*?[{\\]|\s$/.test(name) ? 'Write one plain file name, such as ".env.example".' : undefined;
}

/**
 * Each place that `text` covers. A relative glob counts from every root and from the policy's folder. No wildcard but
 * `**` matches one of the folded names in `spared`.
 */
export function compileGlob(
  text: string,
  roots: readonly string[],
  policyFolder: string,
  spared: readonly string[],
): Glob[] {
  const names = (isAbsolute(text) ? fullPath(text, "") : text).split("/");
  const firstWild = names.findIndex((name) => WILDCARD.test(name));
  const wild = firstWild < 0 ? [] : names.splice(firstWild);
  const steps = stepsOf(wild, spared);
  const from = (folder: string): Glob => {
    const base = tidy(fullPath([...names, ""].join("/"), folder));
    const floats = steps[0] === ANY_DEPTH && roots.every((root) => below(base, root) !== undefined);
    return { text, base, steps, floats };
  };

  if (isAbsolute(text)) return [from("")];
  if (text.startsWith("**/")) return [{ text, base: undefined, steps, floats: true }];
  const anchored = [...roots, policyFolder].map(from);
  if (names[0] === "." || names.includes("..")) return anchored;
  const atAnyDepth = stepsOf([ANY_DEPTH, ...names, ...wild], spared);
  return [...anchored, ...roots.map((base) => ({ text, base, steps: atAnyDepth, floats: true }))];
}

function stepsOf(patterns: readonly string[], spared: readonly string[]): Step[] {
  return segmentsOf(`/${patterns.join("/")}`)
    .slice(1)
    .map((pattern) => (pattern === ANY_DEPTH ? ANY_DEPTH : foldedTest(pattern, spared)));
}

function foldedTest(pattern: string, spared: readonly string[]): NameTest {
  const tests = foldingsOf(pattern).map((folded) => nameTest(folded, spared));
  return tests.reduce((one, other) => (name) => one(name) || other(name));
}

function nameTest(pattern: string, spared: readonly string[]): NameTest {
  if (!WILDCARD.test(pattern)) return (name) => name === pattern;
  const source = once(() => {
    // A first letter keeps picomatch from adding lookaheads, which RE2 lacks. Names such as `(auth)` stay literal.
    const literal = `x${pattern.replace(/[()|"+]/g, "\\$&").replace(/(\\.)|(\*)\**/g, "$1$2")}`;
    return picomatch().makeRe(literal, { dot: true, fastpaths: false, posix: true, strictSlashes: true }).source;
  });
  const native = once(() => new RegExp(source(), "s"));
  const linear = once(() => re2().RE2JS.compile(source().replace(LOOKAHEAD, "")));
  // Each further star multiplies the time that a backtracking engine can be made to spend. It would also count an
  // emoji as two characters.
  const hasManyStars = pattern.split(/\*+/).length > 3;
  const matches = (name: string) => (hasManyStars || ASTRAL.test(name) ? linear() : native()).test(`x${name}`);
  const needs = textsNeeded(pattern);
  return (name) =>
    needs.every((choices) => choices.some((text) => name.includes(text))) && !spared.includes(name) && matches(name);
}

/** A name that matches holds one text from each list. Most names do not, which saves building the matcher at all. */
function textsNeeded(pattern: string): string[][] {
  if (/[[\\]|\{[^}]*[{*?]/.test(pattern)) return [];
  const parts = pattern.match(/\{[^}]*\}|[^*?{}]+/g) ?? [];
  return parts.map((part) => (part.startsWith("{") ? part.slice(1, -1).split(",") : [part]));
}

/** What picomatch puts after a dot to keep `.` and `..` out. A tidy path has neither. */
const LOOKAHEAD = /\(\?!\\\.\{0,1\}\(\?:\\\/\|\$\)\)|\(\?=\.\)/g;

/** The test of the folded name at which a path comes to match a glob. */
export function lastNameTest({ base = "", steps }: Glob): NameTest {
  return steps.findLast((step) => step !== ANY_DEPTH) ?? ((name) => base.endsWith(`/${name}`));
}

/**
 * Follows folded `names` through `steps`, in time linear in each. `match`: the path or a folder above it matches.
 * `deeper`: something under the path could.
 */
export function followSteps(steps: readonly Step[], names: readonly string[]): Reach {
  let places = new Set([0]);
  for (let depth = 0; places.size > 0; depth++) {
    for (const place of places) if (steps[place] === ANY_DEPTH) places.add(place + 1);
    if (places.has(steps.length)) return "match";
    const name = names[depth];
    if (name === undefined) return steps[0] === ANY_DEPTH && Math.max(...places) === 1 ? "deeper" : "begun";
    const next = new Set<number>();
    for (const place of places) {
      const step = steps[place];
      if (step === ANY_DEPTH) next.add(place);
      else if (step?.(name)) next.add(place + 1);
    }
    places = next;
  }
  return "no";
}
