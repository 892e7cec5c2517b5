import type { Variables } from "../../core/expression.ts";
import { fits } from "./overload.ts";
import { Mistake, type Node } from "./syntax.ts";
import type { Kind } from "./values.ts";

export type Run = (variables: Variables) => unknown;

/** A compiled part of an expression. */
export interface Term {
  readonly kind: Kind;
  readonly run: Run;
  /** It reads no variable, so it was worked out at load. */
  readonly isConstant?: boolean;
}

/** A chain of fields that an expression reads from one of its variables. */
export interface Reference {
  readonly root: "args" | "caller" | "tool" | "run" | "result" | "now";
  readonly path: readonly string[];
  readonly offset: number;
  /** It only asks whether the field is there. */
  readonly guarded: boolean;
}

export interface Context {
  readonly roots: readonly Reference["root"][];
  /** The variables of the macros around this part. */
  readonly locals: ReadonlyMap<string, Term>;
  readonly references: Reference[];
  readonly compile: (node: Node, context: Context) => Term;
}

export function constant(kind: Kind, value: unknown): Term {
  return { kind, run: () => value, isConstant: true };
}

export function constantValue(term: Term): unknown {
  return (term.run as () => unknown)();
}

export function compileAs(kind: Kind, node: Node, context: Context): Run {
  const term = context.compile(node, context);
  if (!fits(term.kind, kind)) throw new Mistake(node.start, `This gives a ${term.kind}, where a ${kind} is needed`);
  return term.run;
}
