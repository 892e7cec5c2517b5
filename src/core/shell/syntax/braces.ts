import { LIMITS, limit } from "../limits.ts";

const RANGE = /^(?:(-?\d{1,9})\.\.(-?\d{1,9})|([a-z])\.\.([a-z])|([A-Z])\.\.([A-Z]))(?:\.\.(-?\d{1,9}))?$/;

interface Group {
  readonly start: number;
  readonly end: number;
  readonly choices: readonly string[];
}

/** Expands `a{b,c}` and `{1..3}`, in Bash's order. A backslash quotes. */
export function expandBraces(text: string): string[] {
  const done: string[] = [];
  const waiting = [text];
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    const group = firstGroup(next);
    if (!group) {
      done.push(next);
      continue;
    }
    limit(next.length, "text");
    limit(done.length + waiting.length + group.choices.length, "words");
    for (const choice of group.choices.toReversed()) {
      waiting.push(next.slice(0, group.start) + choice + next.slice(group.end));
    }
  }
  return done;
}

/** Whether a brace is left that Bash, whose rules for odd cases differ by version, might still expand. */
export function mayHoldBraces(text: string): boolean {
  const bare = text.replace(/\\./gs, "_");
  const [open, close] = [bare.indexOf("{"), bare.lastIndexOf("}")];
  return open >= 0 && close > open && /,|\.\./.test(bare.slice(open, close));
}

function firstGroup(text: string): Group | undefined {
  const open: number[][] = [];
  let first: number[] | undefined;
  for (const { 0: token, index } of text.matchAll(/\\.|[{},]/gs)) {
    if (token === "{") open.push([index]);
    if (token === ",") open.at(-1)?.push(index);
    const cuts = token === "}" ? open.pop() : undefined;
    const start = cuts?.[0] ?? Infinity;
    if (!cuts || start > (first?.[0] ?? Infinity)) continue;
    if (cuts.length > 1 || RANGE.test(text.slice(start + 1, index))) first = [...cuts, index];
  }
  if (!first) return undefined;
  const cuts = first;
  const pieces = cuts.slice(1).map((cut, at) => text.slice((cuts[at] ?? 0) + 1, cut));
  return {
    start: cuts[0] ?? 0,
    end: (cuts.at(-1) ?? 0) + 1,
    choices: pieces.length > 1 ? pieces : range(pieces.join("")),
  };
}

function range(text: string): string[] {
  const [from = "", to = "", by = "1"] = text.split("..");
  const numeric = /\d/.test(from);
  const [first, last] = numeric ? [Number(from), Number(to)] : [from.charCodeAt(0), to.charCodeAt(0)];
  const step = (Math.abs(Number(by)) || 1) * (last < first ? -1 : 1);
  const width = [from, to].some((end) => /^-?0\d/.test(end)) ? Math.max(from.length, to.length) : 0;
  const write = (value: number) =>
    value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
  const length = Math.min(Math.floor((last - first) / step) + 1, LIMITS.words + 1);
  return Array.from({ length }, (_, at) => (numeric ? write : String.fromCharCode)(first + at * step));
}
