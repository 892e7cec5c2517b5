import type { Variables } from "../../core/expression.ts";
import { setMember } from "../../core/json.ts";
import { messageOf } from "../../core/text.ts";
import { suggest } from "../problem.ts";
import { celMatcher } from "../regex/matcher.ts";
import { compileFields, compileHas, keyOf, noteMembership, stringIn } from "./fields.ts";
import { FUNCTIONS } from "./functions.ts";
import { compileMacro, MACROS, settle } from "./macros.ts";
import { OPERATORS } from "./operators.ts";
import { dispatch, fits, misfit, type Overload, overload } from "./overload.ts";
import { Mistake, type Node } from "./syntax.ts";
import { type Context, compileAs, constant, constantValue, type Run, type Term } from "./term.ts";
import { fail, type Kind, kindOf, spendOn, truth } from "./values.ts";

/** Names from other languages, and what CEL calls them. */
const HABITS = new Map([
  ["length", "size"],
  ["len", "size"],
  ["includes", "contains"],
  ["toLowerCase", "lowerAscii"],
  ["lower", "lowerAscii"],
  ["toUpperCase", "upperAscii"],
  ["some", "exists"],
  ["any", "exists"],
  ["every", "all"],
]);

function atLoad<T>(node: Node, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Mistake(node.start, `This can never be evaluated: ${messageOf(error)}`);
  }
}

/** Works out at load what depends on no variable, so that `duration("1 day")` is found there. */
function folded(node: Node, operands: readonly Term[], term: Term): Term {
  if (!operands.every((operand) => operand.isConstant)) return term;
  return constant(
    term.kind,
    atLoad(node, () => constantValue(term)),
  );
}

function sharedKind(kinds: readonly Kind[]): Kind {
  return kinds.reduce((a, b) => (a === b ? a : "any"));
}

function apply(node: Node, name: string, overloads: readonly Overload[], operands: readonly Term[]): Term {
  const kinds = operands.map((operand) => operand.kind);
  const forms = overloads.filter(
    ({ takes }) => takes.length === kinds.length && kinds.every((kind, at) => fits(kind, takes[at])),
  );
  if (forms.length === 0) {
    const help =
      name === "contains" && kinds[0] === "list"
        ? "To search a list, write: value in list."
        : `It takes ${overloads.map(({ takes }) => `(${takes.join(", ")})`).join(" or ")}.`;
    throw new Mistake(node.start, misfit(name, kinds), help);
  }
  const run = dispatch(
    name,
    forms,
    operands.map((operand) => operand.run),
  );
  return folded(node, operands, { kind: sharedKind(forms.map((form) => form.gives)), run });
}

function compileOperator(node: Node, name: string, operands: readonly Node[], context: Context): Term {
  return apply(
    node,
    name,
    OPERATORS[name] ?? [],
    operands.map((operand) => compileNode(operand, context)),
  );
}

function literalMatches(node: Node, pattern: string): Overload {
  const matches = atLoad(node, () => celMatcher(pattern));
  return overload(["string", "string"], "bool", (text) => {
    spendOn(text);
    return matches(text);
  });
}

function compileCall(node: Node, name: string, operands: readonly Node[], context: Context): Term {
  const [first, second] = operands;
  if (name === "has" && first && !second) return compileHas(first, context);
  if (MACROS.includes(name) && first) return compileMacro(name, first, operands.slice(1), context);
  const overloads = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  if (!overloads) {
    const help = suggest(HABITS.get(name) ?? name, [...Object.keys(FUNCTIONS), ...MACROS, "has"]);
    throw new Mistake(node.op === "rcall" ? node.args[1].end + 1 : node.start, `There is no function "${name}"`, help);
  }
  const pattern = name === "matches" ? stringIn(second) : undefined;
  const forms = second && pattern !== undefined ? [literalMatches(second, pattern)] : overloads;
  return apply(
    node,
    name,
    forms,
    operands.map((operand) => compileNode(operand, context)),
  );
}

function compileLiteral(node: Node & { op: "value" }): Term {
  if (node.args instanceof Uint8Array) throw new Mistake(node.start, "JSON has no bytes", "Use a string.");
  const value = node.args?.valueOf() ?? null;
  if (typeof value !== "bigint") return constant(kindOf(value), value);
  if (BigInt(Math.min(Number(value), Number.MAX_VALUE)) !== value)
    throw new Mistake(node.start, "This integer is too large to be exact");
  return constant("number", Number(value));
}

function compileMap(node: Node & { op: "map" }, context: Context): Term {
  const entries = node.args.map(([key, value]) => [compileNode(key, context), compileNode(value, context)] as const);
  const run: Run = (variables) => {
    const map = {};
    for (const [key, value] of entries) {
      const name = key.run(variables);
      if (typeof name !== "string" && typeof name !== "number") return fail(`a ${kindOf(name)} cannot be a key`);
      if (Object.hasOwn(map, name)) fail("a map repeats a key");
      setMember(map, String(name), value.run(variables));
    }
    return map;
  };
  return folded(node, entries.flat(), { kind: "map", run });
}

const runWith = (run: Run, variables: Variables) => run(variables);

/** Turns a syntax tree into closures, and checks the types that are known before it runs. */
export function compileNode(node: Node, context: Context): Term {
  if (node.op === "id" || keyOf(node) !== undefined) return compileFields(node, context);
  switch (node.op) {
    case "value":
      return compileLiteral(node);
    case "map":
      return compileMap(node, context);
    case "list": {
      const items = node.args.map((item) => compileNode(item, context));
      return folded(node, items, { kind: "list", run: (variables) => items.map((item) => item.run(variables)) });
    }
    case "call":
      return compileCall(node, node.args[0], node.args[1], context);
    case "rcall":
      return compileCall(node, node.args[0], [node.args[1], ...node.args[2]], context);
    case "&&":
    case "||": {
      const sides = node.args.map((side) => compileAs("bool", side, context));
      const decisive = node.op === "||";
      return { kind: "bool", run: (variables) => settle(decisive, sides, runWith, variables) };
    }
    case "?:": {
      const test = compileAs("bool", node.args[0], context);
      const [yes, no] = [compileNode(node.args[1], context), compileNode(node.args[2], context)];
      const run: Run = (variables) => (truth(test(variables)) ? yes : no).run(variables);
      return { kind: sharedKind([yes.kind, no.kind]), run };
    }
    case "!_":
    case "-_":
      return compileOperator(node, node.op.charAt(0), [node.args], context);
    case "in":
      noteMembership(...node.args, context);
      return compileOperator(node, node.op, node.args, context);
    default:
      return compileOperator(node, node.op, node.args as Node[], context);
  }
}
