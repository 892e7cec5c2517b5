/** A mistake in an expression, found as the policy loads. */
export class Mistake extends Error {
  constructor(
    readonly offset: number,
    message: string,
    readonly help?: string,
  ) {
    super(message);
  }
}

/** What people write out of habit from other languages, and what CEL wants there. */
const HABITS: readonly [RegExp, string][] = [
  [/^=/, "Compare with == or !=."],
  [/^(&|and\b)/i, "Write && for and."],
  [/^(\||or\b)/i, "Write || for or."],
  [/^not\b/i, "Write !(a in b)."],
  [/^\\/, String.raw`Put a pattern in a raw string, as in r'\\d+'.`],
  [/^[‘’“”`]/, "Use straight quotes."],
  [/^$/, "The expression ends too early."],
];

export function syntaxMistake(source: string, error: unknown): Mistake {
  const offset = (error as { range?: { start: number } }).range?.start ?? 0;
  const help = HABITS.find(([habit]) => habit.test(source.slice(offset)))?.[1];
  return new Mistake(offset, `this is not valid CEL: ${summaryOf(error)}`, help);
}

/** The library's full message quotes the adapted source, which nobody wrote. */
export function summaryOf(error: unknown): string {
  return (error as { summary?: string }).summary ?? (error as Error).message;
}
