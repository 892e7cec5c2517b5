import type { HereDoc, ParameterExpansionPart, SyntaxNode, Word, WordPart } from "unbash";
import { BREAK, exact, type Field, hasUnknown, NUMBER, protect, QUOTES, UNKNOWN, unprotect, WORDS } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import { isPattern, trim } from "../patterns.ts";
import { looksSecret } from "../variables.ts";
import type { World } from "../world.ts";
import { afterArithmetic, assigns, holdsNumber } from "./arithmetic.ts";
import { expandBraces, mayHoldBraces } from "./braces.ts";
import { unbash } from "./parser.ts";
import { isBraceSlip, isPartSlip } from "./slips.ts";

/*
 * A word is first written as marked text: what Bash would still expand stands bare, all else is behind a backslash,
 * and the marks of `field.ts` stand for what is unknown. Braces, fields and globs are then read off that text.
 */

/** The arguments that a word becomes. The commands inside it are judged on the way. */
export function expandWord(word: Word, world: World, line: Line): Field[] {
  const marked = markWord(word, false, world, line);
  const texts = marked.includes("{") ? expandBraces(marked) : [marked];
  line.steps.spend(texts.length * (1 + (marked.length >> 8)));
  // Braces are expanded first, so `$a{b,c}` and `{$,}a` would name other variables.
  if (texts.length > 1 && /\$(\w+\{|\w*[,}])/.test(word.text)) line.refuse(WHY.syntax);
  if (texts.some(mayHoldBraces) || isBraceSlip(word)) line.refuse(WHY.syntax);
  return texts.flatMap((text) => text.match(/(?:\\.|[^\uFDD3])+/gs) ?? []).map(toField);
}

/** A word where Bash neither splits nor globs, such as the value of an assignment. */
export function expandValue(word: Word, world: World, line: Line): Field {
  const { text } = toField(markWord(word, true, world, line));
  const fromGlob = [...world.variables].some(([name, { glob }]) => glob !== undefined && word.text.includes(name));
  return { text: fromGlob || /(^|:)~/.test(word.text) ? UNKNOWN : text.replaceAll(BREAK, " ") };
}

export function expandHereDoc({ body, delimiter, closing }: HereDoc, world: World, line: Line): Field {
  const joinsLines = !delimiter?.quoted && body.text.includes("\\\n");
  const endsOddly = !closing || !/^\n?$/.test(line.source.charAt(closing.end));
  // Inside `$(…)`, Bash also ends it at a line that starts with the delimiter and holds a bracket.
  const endsEarly = body.text
    .split("\n")
    .some((text) => text.trimStart().startsWith(delimiter?.value ?? "") && text.includes(")"));
  if (joinsLines || endsOddly || endsEarly || !/^[\w\s'"\\.!-]+$/.test(delimiter?.text ?? "")) line.refuse(WHY.syntax);
  if (delimiter?.quoted || !/[$`\\]/.test(body.text)) return { text: body.text };
  if (!body.parts && /`|\$[({[]/.test(body.text.replace(/\\./gs, "_"))) line.refuse(WHY.syntax);
  // Its substitutions are parsed only now, and the parser misses some syntax errors.
  if (body.text.includes("$(")) line.jumps.push(world);
  const marked = body.parts?.map((part) => markPart(part, true, world, line)).join("") ?? body.text;
  // It is kept for the denied commands that it may hold, but is never taken as exact.
  return { text: toField(marked).text + UNKNOWN };
}

/** Judges the commands inside a part whose own value is not worked out. */
export function searchInside(node: SyntaxNode, world: World, line: Line): void {
  if (node.type === "Script") line.grammar.script(node, world, line);
  else unbash().forEachChild(node, (child) => searchInside(child, world, line));
}

function toField(marked: string): Field {
  const pattern = marked.replace(/\\.|\uFDD4/gs, (token) => (token === QUOTES ? "" : token));
  const text = unprotect(pattern).replaceAll(WORDS, UNKNOWN);
  if (pattern.includes(WORDS)) return { text, many: true };
  if (!isPattern(pattern)) return { text };
  return hasUnknown(text) ? { text, many: true } : { text, glob: pattern };
}

function markWord(word: Word, whole: boolean, world: World, line: Line): string {
  return word.parts?.map((part) => markPart(part, whole, world, line)).join("") ?? markBare(word.text, line);
}

function markBare(text: string, line: Line): string {
  // What is left here is plain text to the parser. If it looks like more than that, Bash may disagree.
  if (/[`'"]|\$[\w({[@*\\]|\\$/.test(text.replace(/(?<!\$)\\./gs, "_"))) line.refuse(WHY.syntax);
  return text.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : pair));
}

/** `whole` is set where the result is not split: in quotes, or in an assignment. */
function markPart(part: WordPart, whole: boolean, world: World, line: Line): string {
  const unknown = whole ? UNKNOWN : WORDS;
  if (isPartSlip(part, line.source)) line.refuse(WHY.syntax);
  switch (part.type) {
    case "Literal":
      if (!whole) return markBare(part.text, line);
      if (/`|\$[({[]|\$\\\n/.test(part.text.replace(/\\[^\n]/g, "_"))) line.refuse(WHY.syntax);
      return protect(part.value);
    case "SingleQuoted":
      return QUOTES + protect(part.value);
    case "AnsiCQuoted":
      // Bytes past ASCII and a NUL come out differently by locale and version. The parser drops an escaped line break.
      return (
        QUOTES +
        (/\\(c|\n|0+(?![0-7])|x0+(?![\da-f])|x[89a-f]|[2-7]\d\d|u)/i.test(part.text) ? UNKNOWN : protect(part.value))
      );
    case "DoubleQuoted":
      if (part.text === '"$@"' && world.parameters) {
        return world.parameters.map((field) => QUOTES + markValue(field, true)).join(BREAK);
      }
      return QUOTES + part.parts.map((inner) => markPart(inner, true, world, line)).join("");
    case "Glob":
    case "BraceExpansion": {
      const inner = part.parts?.map((piece) => markPart(piece, whole, world, line)).join("");
      return inner === undefined ? markBare(part.text, line) : part.text.charAt(0) + inner + part.text.slice(-1);
    }
    case "SimpleExpansion":
      return markVariable(part.text.slice(1), whole, world, line);
    case "ParameterExpansion":
      return markParameter(part, whole, world, line);
    case "CommandExpansion":
      line.grammar.script(part.script, world, line);
      if (part.text === "$(nproc)") return NUMBER;
      return part.text === "$(pwd)" ? markVariable("PWD", whole, world, line) : unknown;
    case "ProcessSubstitution":
      line.feedsInput ||= part.operator === ">";
      line.hasBackground = true;
      line.grammar.script(part.script, world, line);
      return "/dev/fd/63";
    case "ArithmeticExpansion": {
      const expression = /^\$\(\((.*)\)\)$/s.exec(part.text)?.[1];
      if (expression === undefined || assigns(expression) || !afterArithmetic(expression, world)) {
        line.refuse(WHY.evaluated);
      }
      searchInside(part, world, line);
      line.jumps.push(world);
      return NUMBER;
    }
    default:
      line.refuse(WHY.syntax);
      searchInside(part, world, line);
      return unknown;
  }
}

function lookUp(name: string, world: World): Field | undefined {
  if (/^[1-9]\d*$/.test(name)) return world.parameters && (world.parameters[Number(name) - 1] ?? { text: "" });
  if (name === "PWD" && world.cwd !== undefined) return { text: world.cwd };
  return world.variables.get(name) ?? (/^[?#$]$/.test(name) || holdsNumber(name, world) ? { text: NUMBER } : undefined);
}

function markVariable(name: string, whole: boolean, world: World, line: Line): string {
  const value = lookUp(name, world);
  if (value) return markValue(value, whole);
  if (looksSecret(name)) line.refuse(WHY.secret);
  return whole && name !== "@" ? UNKNOWN : WORDS;
}

function markValue({ text, glob }: Field, whole: boolean): string {
  // It may be a home folder, of a depth that is not known.
  if (text.startsWith("~")) return whole ? UNKNOWN : WORDS;
  if (whole) return glob?.replace(/\\.|[{},]/gs, (token) => token.padStart(2, "\\")) ?? protect(text);
  if (glob !== undefined || text.includes(UNKNOWN) || text.includes("\\")) return WORDS;
  return text.replace(/[{},.~]/g, "\\$&").replace(/[ \t\n]+/g, BREAK);
}

/** A name alone, its length, or with an operator that takes any word. */
const CANNOT_FAIL = /^\$\{(#[A-Za-z_]\w*\}|[A-Za-z_]\w*(:?[-+]|[}#%/^,]))/;

function markParameter(part: ParameterExpansionPart, whole: boolean, world: World, line: Line): string {
  const { parameter, prefix, index, operation } = part;
  if (!CANNOT_FAIL.test(part.text)) line.jumps.push(world);
  if (!prefix && !index && !operation) return markVariable(parameter, whole, world, line);
  if (evaluatesText(part)) line.refuse(WHY.evaluated);
  const operands = operation ? Object.values(operation).filter((value): value is Word => value?.type === "Word") : [];
  if (index) searchInside(index, world, line);
  const [pattern] = operands.map((operand) => markWord(operand, false, world, line));
  if (prefix === "#") return NUMBER;
  const value = index ? undefined : exact(lookUp(parameter, world));
  if (value && operation?.type === "Default" && operation.operator.endsWith("-")) {
    return markValue({ text: value }, whole);
  }
  if (value && operation?.type === "Remove" && pattern !== undefined && /^[\w*?./-]+$/.test(pattern)) {
    return markValue({ text: trim(value, pattern, operation.operator) ?? UNKNOWN }, whole);
  }
  markVariable(parameter, whole, world, line);
  return whole && !part.text.includes("@") ? UNKNOWN : WORDS;
}

/** Indirection, subscripts, offsets and `@P` evaluate text, `:=` assigns, and quotes inside are read in several ways. */
function evaluatesText({ text, parameter, prefix, index, operation }: ParameterExpansionPart): boolean {
  if (prefix === "!" || !/^(\w+|[@*#?])$/.test(parameter) || /['`\n]/.test(text)) return true;
  if (index && !/^(\d+|[@*])$/.test(index.text)) return true;
  if (operation?.type === "Slice") return !/^[\d\s-]*$/.test(operation.offset.text + (operation.length?.text ?? ""));
  if (operation?.type === "Default") return operation.operator.endsWith("=");
  return operation?.type === "Transform" || operation?.type === "Names" || operation?.type === "Unknown";
}
