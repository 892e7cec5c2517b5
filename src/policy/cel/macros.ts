import type { Variables } from "../../core/expression.ts";
import type { JsonObject } from "../../core/json.ts";
import { LimitError, spend } from "../regex/allowance.ts";
import { Mistake, type Node } from "./syntax.ts";
import { type Context, compileAs, type Term } from "./term.ts";
import { fail, keysOf, kindOf, truth } from "./values.ts";

export const MACROS = ["all", "exists", "exists_one", "filter", "map"];

const STEPS_PER_ERROR = 500;

/**
 * `||` and `exists` look for a true, `&&` and `all` for a false. One that is found settles the answer whatever the
 * others would have been, so their errors cannot matter. If none is found, an error is the answer.
 */
export function settle<T, With>(
  decisive: boolean,
  items: readonly T[],
  test: (item: T, shared: With) => unknown,
  shared: With,
): boolean {
  let failure: unknown;
  for (const item of items) {
    try {
      if (truth(test(item, shared)) === decisive) return decisive;
    } catch (error) {
      if (error instanceof LimitError) throw error;
      spend(STEPS_PER_ERROR);
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

function itemsOf(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  // Sorted, since the order of a request's keys must not change a verdict.
  return kindOf(value) === "map" ? keysOf(value as JsonObject).sort() : fail(`a ${kindOf(value)} has no items`);
}

export function compileMacro(name: string, receiver: Node, operands: readonly Node[], outer: Context): Term {
  const [variable, first, second] = operands;
  if (variable?.op !== "id" || !first || operands.length > (name === "map" ? 3 : 2)) {
    const help = `For example: args.items.${name}(item, item.price > 5).`;
    throw new Mistake(receiver.end, `${name}() takes a name and an expression`, help);
  }
  const source = outer.compile(receiver, outer);
  if (!["list", "map", "any"].includes(source.kind)) throw new Mistake(receiver.start, `A ${source.kind} has no items`);

  let current: unknown;
  const context = { ...outer, locals: new Map(outer.locals).set(variable.args, { kind: "any", run: () => current }) };

  function body(kind: "bool" | "any", node: Node) {
    const run = compileAs(kind, node, context);
    // The length of its text stands in for the number of its operations.
    const steps = 1 + ((node.end - node.start) >> 2);
    return (item: unknown, variables: Variables) => {
      spend(steps);
      current = item;
      try {
        return run(variables);
      } finally {
        current = undefined;
      }
    };
  }

  const items = (variables: Variables) => itemsOf(source.run(variables));
  const test = name === "map" && !second ? () => true : body("bool", first);
  const kept = (variables: Variables) => items(variables).filter((item) => truth(test(item, variables)));
  if (name === "filter") return { kind: "list", run: kept };
  if (name === "exists_one") return { kind: "bool", run: (variables) => kept(variables).length === 1 };
  if (name !== "map")
    return { kind: "bool", run: (variables) => settle(name === "exists", items(variables), test, variables) };
  const change = body("any", second ?? first);
  return { kind: "list", run: (variables) => kept(variables).map((item) => change(item, variables)) };
}
