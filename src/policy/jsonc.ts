import type { Node, ParseError } from "jsonc-parser";
import { type Json, setMember } from "../core/json.ts";
import { once } from "../core/once.ts";
import { quote } from "../core/text.ts";
import { readJson } from "../wire/json.ts";
import { Unreadable } from "../wire/limits.ts";
import { numberProblem } from "../wire/number.ts";
import { isPlainlySound } from "./plainly-sound.ts";
import type { Problem } from "./problem.ts";

export const loadJsonc = once(() => require("jsonc-parser") as typeof import("jsonc-parser"));

/** A problem, and the stretch of the text that it is about. */
export interface PlacedProblem extends Problem {
  readonly start: number;
  readonly length: number;
}

const MAX_NESTING = 256;

const SYNTAX_MESSAGES: Record<string, string> = {
  InvalidSymbol: "this is not JSON: names and text need straight double quotes",
  InvalidNumberFormat: "this is not a number",
  PropertyNameExpected: "expected a key in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma before this",
  CloseBraceExpected: "expected a closing }",
  CloseBracketExpected: "expected a closing ]",
  EndOfFileExpected: "expected the end of the file",
  UnexpectedEndOfComment: "this comment is not closed",
  UnexpectedEndOfString: "this string is not closed",
  InvalidEscapeCharacter: "this string has an unknown escape: write a backslash as \\\\",
};

/** Reads JSON with comments and trailing commas. `value` is undefined if the syntax is broken. */
export function parseJsonc(text: string): { value: Json | undefined; problems: PlacedProblem[] } {
  const plain = parsePlain(text) ?? parsePlain(text, withoutExtras);
  if (plain !== undefined) return { value: plain, problems: [] };
  const { tree, problems } = parseTree(text);
  return { value: tree && problems.length === 0 ? valueIn(tree, text, 0, problems) : undefined, problems };
}

/** The native parser is many times faster, which shows at start-up. It serves wherever there is nothing to point at. */
function parsePlain(written: string, clean = (text: string) => text): Json | undefined {
  if (/__proto__|\\u00[567]/.test(written)) return undefined;
  try {
    const text = clean(written);
    const value = JSON.parse(text);
    return isPlainlySound(text, value) || !(readJson(text) instanceof Unreadable) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Without comments and trailing commas. Strings, and a comment that is not closed, are matched only to be kept. */
function withoutExtras(text: string): string {
  return text
    .replace(/("[^"\\]*(?:\\.[^"\\]*)*"?|\/\*(?!.*?\*\/).*)|\/\*.*?\*\/|\/\/[^\r\n]*/gs, "$1 ")
    .replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|,(?=\s*[\]}])(?<![[{,]\s*,)/gs, "$1");
}

export function parseTree(text: string): { tree: Node | undefined; problems: PlacedProblem[] } {
  const { parseTree, printParseErrorCode } = loadJsonc();
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true });
  } catch {
    return { tree, problems: [{ place: [], start: 0, length: 1, message: "the file is nested too deeply" }] };
  }
  // What follows a syntax error on its line is mostly an echo of it.
  const firsts = errors.filter(({ offset }, i) => i === 0 || text.slice(errors[i - 1]?.offset, offset).includes("\n"));
  const problems = firsts.map(({ error, offset, length }) => {
    const message = SYNTAX_MESSAGES[printParseErrorCode(error)] ?? "this has a character that JSON does not allow here";
    return { place: [], start: offset, length, message: text.trim() === "" ? "the file is empty" : message };
  });
  return { tree, problems };
}

function valueIn(node: Node, text: string, depth: number, problems: PlacedProblem[]): Json {
  const report = ({ offset, length }: Node, message: string, help?: string) =>
    problems.push({ place: [], start: offset, length, message, help });
  if (depth > MAX_NESTING) {
    report(node, `this is nested more than ${MAX_NESTING} levels deep`);
    return null;
  }
  if (node.type === "array") return (node.children ?? []).map((item) => valueIn(item, text, depth + 1, problems));
  if (node.type !== "object") {
    // A schema's bound, such as the largest 64-bit integer, may be rounded harmlessly.
    const isBound = /^(exclusive)?M(ax|in)imum$/i.test(String(node.parent?.children?.[0]?.value));
    const problem = node.type === "number" && numberProblem(text.slice(node.offset, node.offset + node.length));
    if (problem && !(isBound && Number.isFinite(node.value))) report(node, "this number cannot be held exactly");
    return node.value;
  }
  const members = {};
  for (const [key, value] of (node.children ?? []).map(({ children }) => children as [Node, Node])) {
    if (key.value === "__proto__") {
      report(key, '"__proto__" cannot be a key');
    } else if (Object.hasOwn(members, key.value)) {
      report(key, `the key ${quote(key.value)} is repeated`, "Keep one of them.");
    } else {
      setMember(members, key.value, valueIn(value, text, depth + 1, problems));
    }
  }
  return members;
}
