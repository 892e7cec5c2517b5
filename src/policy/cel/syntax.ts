import type { ASTNode } from "@marcbachmann/cel-js";
import { once } from "../../core/once.ts";

export type Node = ASTNode;

/** A mistake in an expression, found as the policy loads. */
export class Mistake extends Error {
  readonly offset: number;
  readonly help: string | undefined;

  constructor(offset: number, message: string, help?: string) {
    super(message);
    this.offset = offset;
    this.help = help;
  }
}

interface ParserModule {
  Parser: new (limits: object, registry: object) => { parse(source: string): Node };
}

const LIMITS = { maxAstNodes: 100_000, maxDepth: 250, maxListElements: 50_000, maxMapEntries: 25_000 };

// The package's entry point builds its whole evaluator as it loads, so the parser is taken by its path.
const parser = once(() => {
  const { Parser } = require("../../../node_modules/@marcbachmann/cel-js/lib/parser.js") as ParserModule;
  return new Parser({ ...LIMITS, maxCallArguments: 32 }, { findMacro: () => undefined });
});

const HABITS: readonly [RegExp, string][] = [
  [/^=/, "Compare with == or !=."],
  [/^(&|and\b)/i, "Write && for and."],
  [/^(\||or\b)/i, "Write || for or."],
  [/^not\b/i, "Write !(a in b)."],
  [/^\\/, String.raw`Put a pattern in a raw string, as in r'\\d+'.`],
  [/^[‘’“”`]/, "Use straight quotes."],
  [/^$/, "The expression ends too early."],
];

export function parse(source: string): Node {
  try {
    return parser().parse(source);
  } catch (error) {
    const { summary = "it nests too deeply", range } = error as { summary?: string; range?: { start: number } };
    const offset = range?.start ?? 0;
    const help = HABITS.find(([habit]) => habit.test(source.slice(offset)))?.[1];
    throw new Mistake(offset, `This is not valid CEL: ${summary}`, help);
  }
}
