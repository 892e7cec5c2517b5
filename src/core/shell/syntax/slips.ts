import type {
  AndOr,
  Assignment,
  CommandArgument,
  CommandNode,
  ParsedScript,
  Pipeline,
  Redirection,
  Word,
  WordPart,
} from "unbash";
import { mayHoldBraces } from "./braces.ts";

/*
 * The places where the parser reports no error, though Bash reads the text in another way or finds one.
 * `test/shell/misread.ts` has lines that use them to hide a command.
 */

type Node = CommandNode | Pipeline | AndOr;

const PARENTHESIS = /(?:[ \t]|\\\n)*\(/y;
const TWO_SEPARATORS = /[ \t]*(?:;[ \t]+|&[ \t]*);(?![;&])/y;
/** Bash tries this as arithmetic first, and finds its end by counting brackets, even those in a comment. */
const TWO_PARENTHESES = /[$<>]?(?:\\\n)*\((?:\\\n)*\(/y;
/** A name that goes on after a line break, and `$$(` or `$${`, which is read both as `$$` and as `$` and an opening. */
const UNSURE_NAME = /\$\w+(?:\\\n)+[\w{]|\$\$(?:\\\n)*[({]/y;
const LARGEST_DESCRIPTOR = 2 ** 31 - 1;

const joined = (text: string) => text.replaceAll("\\\n", "");

function startsAt(pattern: RegExp, source: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(source);
}

/** Bash joins `<\` and the next line into `<<` or `<(` in more places than the parser does. */
export const splitsOperator = (source: string) => source.includes("<\\\n") || source.includes(">\\\n");

export function isSlip(node: Node, source: string): boolean {
  if (startsAt(TWO_SEPARATORS, source, node.end)) return true;
  switch (node.type) {
    case "Pipeline":
      // `!` or `time`, with nothing after it.
      return node.commands.length === 0;
    case "Subshell":
      return startsAt(TWO_PARENTHESES, source, node.pos);
    case "Case":
      // Bash 5.2 writes a substitution out and reads it again, with `(esac)` as `esac)`.
      return node.items.some(({ pattern }) => pattern[0]?.value === "esac");
    case "Command":
      if (node.name && startsAt(PARENTHESIS, source, node.name.end)) return true;
      return node.args.some((word) => isDescriptor(word, source));
    default:
      return false;
  }
}

/** `2>x` and `{name}>x` are redirects even with a line break in them, or with quotes in the name's subscript. */
function isDescriptor({ text, end }: CommandArgument, source: string): boolean {
  return (source[end] === "<" || source[end] === ">") && /^(\d+|\{\w+(\[.*\])?\})$/s.test(joined(text));
}

export function isRedirectSlip(redirect: Redirection, source: string): boolean {
  const { descriptor, operator, end } = redirect;
  if (descriptor?.type === "FileDescriptor" && descriptor.value > LARGEST_DESCRIPTOR) return true;
  // The delimiter of `<<E<(a)` is all of `E<(a)`. Bash 5.2 writes `<< -E` in a substitution out as `<<-E`.
  if (redirect.type === "HereDoc") {
    return source.startsWith("<(", end) || source.startsWith(">(", end) || redirect.delimiter?.text[0] === "-";
  }
  const target = redirect.target?.text ?? "";
  // `>&-a` closes the output, and `a` is the command's next word.
  if (operator.endsWith("&")) return /^-./s.test(target);
  // `> x=(a)`, and `> 2> x`.
  return /=\(|^\d+[<>]$/.test(target + source.charAt(end));
}

export function isAssignmentSlip({ value }: Assignment, source: string): boolean {
  // With more after its closing bracket, `(a)` is no array.
  if (value.type === "Word") return joined(value.text).startsWith("(");
  // Bash skips only the rest of the line after a syntax error in an array, even if that ends within quotes.
  // So it must be words with blanks and comments between them.
  const cuts = [value.pos + 1, ...value.elements.flatMap(({ pos, end }) => [pos, end]), value.end - 1];
  const gaps = cuts.flatMap((cut, at) => (at % 2 === 0 ? source.slice(cut, cuts[at + 1]) : []));
  if (gaps.some((gap) => /[^ \t\n]/.test(gap.replace(/(?<=[ \t\n])#.*/g, "")))) return true;
  // Bash 5.2 overlooks a backslash in an array within a substitution, and starts a waiting here-document in an array.
  const text = source.slice(value.pos, value.end);
  return text.includes("\\") || (text.includes("\n") && source.lastIndexOf("<<", value.end) >= 0);
}

/** The word after `=~`, in which the parser takes `\$'` and `$$'` for `$'`, and Bash may drop the quotes of `$'…'`. */
export function isRegexSlip({ text }: Word): boolean {
  return joined(text).includes("$'");
}

export function isPartSlip(part: WordPart, source: string): boolean {
  switch (part.type) {
    case "Literal":
      // The parser takes a `$[` whose end it misses for a dollar sign and a glob.
      return part.text.endsWith("$") && source[part.end] === "[";
    case "SimpleExpansion":
      return startsAt(UNSURE_NAME, source, part.pos);
    case "BraceExpansion":
      // An extended glob, a process substitution, and `$$'`, which the parser takes for `$'`.
      return /[?*+@!<>]\(|\$\$'/.test(joined(part.text));
    case "ParameterExpansion":
      // The parser ends a pattern at a `/` inside a substitution, and the whole at a `}` inside `<(…)`.
      if (part.operation?.type === "Replace" && part.operation.pattern.text.includes("$(")) return true;
      // Within quotes, Bash drops inner quotes and backslashes first, so `"${x:-"$"(a)}"` runs `a`.
      return /[<>]\(|\$(["\\]|\w+["\\]+\w)/.test(part.text);
    case "CommandExpansion":
    case "ProcessSubstitution":
      // In a here-document, the parser lets either kind go unclosed. `${ …; }` runs in the shell itself, in Bash 5.3.
      if (!part.text.slice(1).endsWith(part.text.startsWith("`") ? "`" : ")")) return true;
      // Escapes in backquotes depend on the quotes around, and Bash's search for braces takes any `$(` there for code.
      if (part.text.startsWith("`")) return /\\|[$<>]\(/.test(part.text);
      if (startsAt(TWO_PARENTHESES, source, part.pos)) return true;
      return part.script !== undefined && isSubstitutionSlip(part.script, source);
    default:
      return false;
  }
}

function isSubstitutionSlip({ commands, pos, end }: ParsedScript, source: string): boolean {
  // Bash 5.2 finds the end of `$(time …)` as if `time` were a program, so a `case` pattern's bracket closes it.
  if (startsWithTime(commands[0]?.command)) return true;
  // The parser finds the closing bracket by a rougher scan, which can stop inside a comment.
  const rest = source.slice(commands.at(-1)?.end ?? pos, end);
  if (rest.lastIndexOf("#") > rest.lastIndexOf("\n")) return true;
  // When Bash 5.2 writes a substitution out, it loses or misplaces a `;` or `&&` that follows a here-document.
  if (commands.length === 1 && commands.every(({ command }) => isChain(command))) return false;
  return /(?<!<)<<(?!<)/.test(joined(source.slice(pos, commands.at(-1)?.end ?? pos)));
}

function startsWithTime(node: Node | undefined): boolean {
  if (node?.type === "AndOr") return startsWithTime(node.commands[0]);
  return node?.type === "Pipeline" && node.prefixes.some(({ type }) => type !== "Negation");
}

/** Simple commands, of which only the first of the last pipeline has redirects. */
function isChain(node: Node): boolean {
  if (node.type !== "Pipeline" && node.type !== "AndOr") return node.type === "Command";
  const free = node.type === "Pipeline" ? 0 : node.commands.length - 1;
  return node.commands.every((each, at) =>
    at === free ? isChain(each) : each.type === "Command" && each.redirects.length === 0,
  );
}

/** Whether the word has braces that Bash could expand, were they not in quotes. */
export function mentionsBraces({ text }: Word): boolean {
  return text.includes("{") && mayHoldBraces(text.replace(/\\.|\$\{/gs, "_"));
}

/** Bash looks for braces by a rougher scan, which miscounts the quotes and braces inside `${…}` and backquotes. */
export function isBraceSlip(word: Word): boolean {
  const misleads = (part: WordPart): boolean =>
    part.type === "DoubleQuoted" ? part.parts.some(misleads) : /^(`|\$\{).*("|(?<!\$)\{)/s.test(part.text);
  return mentionsBraces(word) && (word.parts?.some(misleads) ?? false);
}
