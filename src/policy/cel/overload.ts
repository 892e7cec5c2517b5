import type { Run } from "./term.ts";
import { fail, type Kind, kindOf, type Values } from "./values.ts";

/** One form of an operator or a function. A method's receiver is its first operand. */
export interface Overload {
  readonly takes: readonly Kind[];
  readonly gives: Kind;
  readonly run: (...operands: unknown[]) => unknown;
}

export type Overloads = Readonly<Record<string, readonly Overload[]>>;

export function overload<const Takes extends readonly Kind[], Gives extends Kind>(
  takes: Takes,
  gives: Gives,
  run: (...operands: { -readonly [At in keyof Takes]: Values[Takes[At]] }) => Values[Gives],
): Overload {
  return { takes, gives, run: run as unknown as Overload["run"] };
}

export function fits(kind: Kind | undefined, wanted: Kind | undefined): boolean {
  return kind === wanted || kind === "any" || wanted === "any";
}

export function misfit(name: string, kinds: readonly Kind[]): string {
  return `"${name}" does not work on (${kinds.join(", ")})`;
}

/** Runs the form that fits the one to three operands. Nothing is converted to make one fit. */
export function dispatch(name: string, forms: readonly Overload[], operands: readonly Run[]): Run {
  const [first, second, third] = operands;
  return (variables) => {
    const a = first?.(variables);
    const b = second?.(variables);
    const c = third?.(variables);
    for (const { takes, run } of forms) {
      if (!fits(kindOf(a), takes[0]) || (second && !fits(kindOf(b), takes[1]))) continue;
      if (!third || fits(kindOf(c), takes[2])) return run(a, b, c);
    }
    return fail(misfit(name, [a, b, c].slice(0, operands.length).map(kindOf)));
  };
}
