import type { Expression } from "../../core/expression.ts";
import type { Problem } from "../problem.ts";
import { renewAllowance } from "../regex/allowance.ts";
import { fits } from "./overload.ts";
import { Mistake, parse } from "./syntax.ts";
import type { Reference } from "./term.ts";
import { compileNode } from "./tree.ts";
import { fail, kindOf, toJson } from "./values.ts";

export type { Reference };

type Gives = "boolean" | "number" | "list" | "any";
type Compiled =
  | { readonly evaluate: Expression; readonly references: readonly Reference[] }
  | { readonly problem: Pick<Problem, "message" | "help" | "offset"> };

const ROOTS = ["args", "caller", "tool", "run", "now"] as const;
const MOST_CACHED = 10_000;
const cache = new Map<string, Compiled>();

function compile(source: string, gives: Gives, withResult: boolean): Compiled {
  const wanted = gives === "boolean" ? "bool" : gives;
  const references: Reference[] = [];
  const roots = withResult ? [...ROOTS, "result" as const] : ROOTS;
  renewAllowance();
  const { kind, run } = compileNode(parse(source), { roots, locals: new Map(), references, compile: compileNode });
  if (!fits(kind, wanted)) {
    const help = wanted === "bool" ? "Compare it with something, as in args.amount > 500." : undefined;
    throw new Mistake(0, `This gives a ${kind}, where a ${wanted} is needed`, help);
  }
  const evaluate: Expression = (variables) => {
    renewAllowance();
    const value = run(variables);
    if (!fits(kindOf(value), wanted)) fail(`expected a ${wanted}, not a ${kindOf(value)}`);
    return typeof value === "boolean" ? value : toJson(value);
  };
  return { evaluate, references };
}

/** Compiles CEL. `evaluate` gives plain JSON of the type asked for, or throws. */
export function compileExpression(source: string, gives: Gives, withResult = false): Compiled {
  const key = `${gives} ${withResult} ${source}`;
  try {
    const compiled = cache.get(key) ?? compile(source, gives, withResult);
    if (cache.size < MOST_CACHED) cache.set(key, compiled);
    return compiled;
  } catch (error) {
    if (error instanceof RangeError) return { problem: { message: "This expression nests too deeply" } };
    if (!(error instanceof Mistake)) throw error;
    return { problem: { message: error.message, help: error.help, offset: error.offset } };
  }
}
