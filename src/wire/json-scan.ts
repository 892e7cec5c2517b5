import { loadBig } from "../core/decimal.ts";
import { quote, shorten } from "../core/text.ts";
import { MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES } from "./limits.ts";

export interface Flaw {
  readonly problem: string;
  /** The member of the outermost object in which it lies. */
  readonly member: string | undefined;
  /** Whether parsing the text would itself be too costly. */
  readonly oversized: boolean;
}

/**
 * Finds what `JSON.parse` accepts and Remit does not: a repeated key, a number that would change, too much nesting or
 * too many values. Syntax is left to `JSON.parse`.
 */
export function scanJson(text: string): Flaw | undefined {
  const token = /[{}[\]"]|[^\s{}[\]",:]+/g;
  const colon = /\s*:/y;
  const open: (Set<string> | undefined)[] = [];
  let values = 0;
  let member: string | undefined;
  let flaw: Flaw | undefined;
  const note = (problem: string | undefined) => {
    // A flaw in the id replaces an earlier one, so that no reply echoes an id that was read wrongly.
    if (problem !== undefined && (flaw === undefined || member === "id")) flaw = { problem, member, oversized: false };
  };

  for (let match = token.exec(text); match !== null; match = token.exec(text)) {
    const [word] = match;
    if (word === "}" || word === "]") {
      open.pop();
      continue;
    }
    if (word === '"') {
      token.lastIndex = colon.lastIndex = stringEnd(text, match.index);
      const keys = open.at(-1);
      if (keys !== undefined && colon.test(text)) {
        const key = keyOf(text.slice(match.index, token.lastIndex));
        if (open.length === 1) member = key;
        if (keys.has(key)) note(`The key ${quote(key)} is repeated.`);
        if (keys.add(key).size <= MAX_VALUES) continue;
      }
    } else if (word === "{" || word === "[") {
      if (open.push(word === "{" ? new Set() : undefined) > MAX_DEPTH)
        return { problem: TOO_DEEP, member, oversized: true };
    } else {
      note(numberProblem(word));
    }
    if (++values > MAX_VALUES) return { problem: TOO_MANY_VALUES, member, oversized: true };
  }
  return flaw;
}

/** The index after the quote that closes the string which opens at `start`. */
function stringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
  return text.length;
}

function keyOf(literal: string): string {
  try {
    return literal.includes("\\") ? JSON.parse(literal) : literal.slice(1, -1);
  } catch {
    return literal;
  }
}

const NUMBER = /^-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** A tool must get the very integer that was judged, so a large one has to survive both reading and writing. */
export function numberProblem(literal: string): string | undefined {
  const value = Number(literal);
  if (!(Math.abs(value) > Number.MAX_SAFE_INTEGER) || !NUMBER.test(literal)) return undefined;
  if (!Number.isFinite(value)) return `The number ${shorten(literal, 40)} overflows.`;
  const isReadExactly = /[.eE]/.test(literal) || BigInt(literal) === BigInt(value);
  if (isReadExactly && loadBig()(literal).eq(String(value))) return undefined;
  return `The integer ${shorten(literal, 40)} would be rounded. Send it as a string.`;
}
