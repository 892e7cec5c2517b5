import type { AndOr, CommandNode, Pipeline, Redirection } from "unbash";

const PARENTHESIS = /(?:[ \t]|\\\n)*\(/y;
const TWO_SEPARATORS = /[ \t]*(?:;[ \t]+|&[ \t]*);(?![;&])/y;

/** Whether Bash would find a syntax error here, though the parser passes over it. */
export function isSlip(node: CommandNode | Pipeline | AndOr, source: string): boolean {
  const follows = (pattern: RegExp, at: number) => {
    pattern.lastIndex = at;
    return pattern.test(source);
  };
  // `> x=(a)`, and `> 2> x`.
  const lacksFile = (redirect: Redirection) =>
    /^\d*[<>&|]+\s*(?:\w+=\(|\d+[<>]$)/.test(source.slice(redirect.pos, redirect.end + 1));

  if (follows(TWO_SEPARATORS, node.end)) return true;
  // `!` or `time`, with nothing after it.
  if (node.type === "Pipeline") return node.commands.length === 0;
  if (node.type !== "Command") return false;
  return (node.name !== undefined && follows(PARENTHESIS, node.name.end)) || node.redirects.some(lacksFile);
}
