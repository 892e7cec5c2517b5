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

/** Runs the form that fits the operands. Nothing is converted to make one fit. */
export function dispatch(name: string, forms: readonly Overload[], operands: unknown[]): unknown {
  for (const { takes, run } of forms) {
    let at = 0;
    while (at < takes.length && fits(kindOf(operands[at]), takes[at])) at++;
    if (at === takes.length) return run(...operands);
  }
  return fail(misfit(name, operands.map(kindOf)));
}
