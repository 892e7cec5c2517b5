import type { ASTNode } from "@marcbachmann/cel-js";
import type { Expression } from "../../core/expression.ts";
import type { Problem } from "../problem.ts";
import { renewAllowance, timed } from "../regex/allowance.ts";
import { Adapter, type Reference } from "./adapt.ts";
import { environment, ROOTS } from "./environment.ts";
import { Mistake, summaryOf, syntaxMistake } from "./mistake.ts";
import { kindOf, sizeOf, toCel, toJson } from "./values.ts";

type Gives = "boolean" | "number" | "list" | "any";
type Compiled =
  | { readonly evaluate: Expression; readonly references: readonly Reference[] }
  | { readonly problem: Pick<Problem, "message" | "help" | "offset"> };

const STATIC_TYPES: Record<Gives, RegExp> = {
  boolean: /^(dyn|bool)$/,
  number: /^(dyn|double)$/,
  list: /^(dyn|list)/,
  any: /^/,
};

/** Loops that could take more steps than this run under a timer, which is too slow to start for every request. */
const UNTIMED_STEPS = 5_000_000;
const MOST_CACHED = 20_000;
const cache = new Map<string, Compiled>();

/** Compiles CEL. `evaluate` gives plain JSON of the type asked for, or throws. */
export function compileExpression(source: string, gives: Gives, withResult = false): Compiled {
  const key = keyOf(source, gives, withResult);
  try {
    const compiled = cache.get(key) ?? compile(source, gives, withResult);
    if (cache.size < MOST_CACHED) cache.set(key, compiled);
    return compiled;
  } catch (error) {
    const { message, help, offset } = error instanceof Mistake ? error : new Mistake(0, summaryOf(error));
    return { problem: { message, help, offset } };
  }
}

/** What an expression reads, whatever it gives. Empty if it does not compile. */
export function referencesIn(source: string): readonly Reference[] {
  // A rule's condition has been compiled already.
  const compiled = cache.get(keyOf(source, "boolean", false)) ?? compileExpression(source, "any");
  return "problem" in compiled ? [] : compiled.references;
}

function keyOf(source: string, gives: Gives, withResult: boolean): string {
  return `${gives} ${withResult} ${source}`;
}

function compile(source: string, gives: Gives, withResult: boolean): Compiled {
  const adapter = new Adapter(ROOTS.filter((root) => withResult || root !== "result"));
  const tree = parse(source);
  const program = environment().parse(adapter.source(tree));
  const { type = "", error } = program.check();
  if (error !== undefined) throw error;
  // The type of a sum is not known before it runs, but it is never true or false.
  const isSum = tree.op === "+" || tree.op === "-";
  if (!STATIC_TYPES[gives].test(type) || (isSum && gives === "boolean")) {
    const help = gives === "boolean" ? "Compare it with something, as in args.amount > 500." : undefined;
    const given = isSum ? "sum" : type.replace("double", "number");
    throw new Mistake(0, `this gives a ${given}, where a ${gives} is needed`, help);
  }
  const { references, depth } = adapter;
  const reads = Object.fromEntries(ROOTS.map((name) => [name, references.some(({ root }) => root === name)]));
  // A caller that states no roles has none. But an expression that asks whether they are stated must hear the truth.
  const isAsked = (field: string) => references.some((r) => r.guarded && r.root === "caller" && r.path[0] === field);
  const defaults = { ...(!isAsked("roles") && { roles: [] }), ...(!isAsked("claims") && { claims: {} }) };

  const run = (values: Record<string, unknown>) => {
    const value = program(values);
    if (gives !== "any" && kindOf(value) !== gives) {
      const advice = gives === "list" ? "; for one value, the policy must put it in [brackets]" : "";
      throw new Error(`it gives a ${kindOf(value)}, not a ${gives}${advice}`);
    }
    return toJson(value);
  };
  const evaluate: Expression = (variables) => {
    const values = {
      args: reads.args ? toCel(variables.args) : undefined,
      caller: reads.caller ? toCel({ ...defaults, ...variables.caller }) : undefined,
      tool: reads.tool ? { name: variables.tool.name, class: variables.tool.class } : undefined,
      run: reads.run ? variables.run : undefined,
      now: reads.now ? new Date(variables.now) : undefined,
      result: reads.result ? toCel(variables.result) : undefined,
    } satisfies Record<Reference["root"], unknown>;
    renewAllowance();
    try {
      const isQuick = depth === 0 || (sizeOf(values) + source.length / 4) ** (depth + 1) <= UNTIMED_STEPS;
      return isQuick ? run(values) : timed(() => run(values));
    } catch (error) {
      throw new Error(summaryOf(error));
    }
  };
  return { evaluate, references };
}

export function parse(source: string): ASTNode {
  try {
    return environment().parse(source).ast;
  } catch (error) {
    throw syntaxMistake(source, error);
  }
}
