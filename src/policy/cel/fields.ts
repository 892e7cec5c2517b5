import { member } from "../../core/json.ts";
import { suggest } from "../problem.ts";
import { field } from "./operators.ts";
import { fits } from "./overload.ts";
import { Mistake, type Node } from "./syntax.ts";
import { type Context, constant, type Reference, type Run, type Term } from "./term.ts";
import { fail, type Kind, kindOf } from "./values.ts";

const ROOTS: Record<Reference["root"], Term> = {
  args: { kind: "map", run: (variables) => variables.args },
  caller: { kind: "map", run: (variables) => variables.caller },
  tool: { kind: "map", run: (variables) => variables.tool },
  run: { kind: "map", run: (variables) => variables.run },
  now: { kind: "timestamp", run: (variables) => new Date(variables.now) },
  result: { kind: "any", run: ({ result }) => (result === undefined ? fail("there is no result") : result) },
};

/** A caller that states no roles or claims has none, just as for a grant. */
const CALLER_DEFAULTS = new Map<string | undefined, Term>([
  ["roles", { kind: "list", run: ({ caller }) => caller.roles ?? [] }],
  ["claims", { kind: "map", run: ({ caller }) => caller.claims ?? {} }],
]);

const FIELD_KINDS: Partial<Record<string, Record<string, Kind>>> = {
  caller: { id: "string", tenant: "string", surface: "string", agent: "string", task: "string" },
  tool: { name: "string", class: "string" },
  run: { id: "string", labels: "list", calls: "number", turns: "number", cost: "number" },
};

const TYPE_NAMES: Record<string, Kind> = {
  int: "number",
  uint: "number",
  double: "number",
  string: "string",
  bool: "bool",
  list: "list",
  map: "map",
  null_type: "null",
};

/** The key of `a.key` or `a["key"]`. */
export function keyOf(node: Node): string | undefined {
  if (node.op === ".") return node.args[1];
  return node.op === "[]" ? stringIn(node.args[1]) : undefined;
}

export function stringIn(node: Node | undefined): string | undefined {
  return node?.op === "value" && typeof node.args === "string" ? node.args : undefined;
}

function chainOf(node: Node): { base: Node; path: string[] } {
  const key = keyOf(node);
  if (key === undefined) return { base: node, path: [] };
  const { base, path } = chainOf((node.args as [Node, unknown])[0]);
  return { base, path: [...path, key] };
}

function rootOf(node: Node, { roots, locals }: Context): Reference["root"] | undefined {
  return node.op === "id" && !locals.has(node.args) ? roots.find((root) => root === node.args) : undefined;
}

function compileBase(node: Node, context: Context): Term {
  if (node.op !== "id") return context.compile(node, context);
  const name = node.args;
  const root = rootOf(node, context);
  const variable = root ? ROOTS[root] : context.locals.get(name);
  if (variable) return variable;
  if (Object.hasOwn(TYPE_NAMES, name)) return constant("type", Symbol.for(TYPE_NAMES[name] as Kind));
  const help =
    name === "result"
      ? `Only an outcome's "expect" sees the result.`
      : `${suggest(name, [...context.roots, ...context.locals.keys()]) ?? ""} An argument is args.${name}; text is '${name}'.`;
  throw new Mistake(node.start, `There is no variable "${name}"`, help.trim());
}

function select({ kind, run }: Term, key: string, node: Node): Run {
  if (!fits(kind, "map")) throw new Mistake(node.start, `A ${kind} has no field "${key}"`);
  return (variables) => field(run(variables), key);
}

/** A variable or any other value, and the fields read from it. */
export function compileFields(node: Node, context: Context): Term {
  const { base, path } = chainOf(node);
  const root = rootOf(base, context);
  if (root) context.references.push({ root, path, offset: base.start, guarded: false });
  const defaulted = root === "caller" ? CALLER_DEFAULTS.get(path[0]) : undefined;
  let term = defaulted ?? compileBase(base, context);
  for (const [depth, key] of path.entries()) {
    if (defaulted && depth === 0) continue;
    const known = root && depth === 0 ? (member(FIELD_KINDS[root], key) as Kind | undefined) : undefined;
    term = { kind: known ?? "any", run: select(term, key, node) };
  }
  return term;
}

/** `has(a.b.c)`. It is false if `b` is missing too, so one guard covers a whole chain. */
export function compileHas(node: Node, context: Context): Term {
  const { base, path } = chainOf(node);
  if (path.length === 0) throw new Mistake(node.start, "has() takes a field", "For example: has(args.amount).");
  const root = rootOf(base, context);
  if (root) context.references.push({ root, path, offset: base.start, guarded: true });
  const start = compileBase(base, context).run;
  const run: Run = (variables) => {
    let value = start(variables);
    for (const key of path) {
      if (value === undefined || value === null) return false;
      value = kindOf(value) === "map" ? member(value, key) : field(value, key);
    }
    return value !== undefined;
  };
  return { kind: "bool", run };
}

/** Notes `"key" in args` as a guard. After a longer chain, `in` may as well search a list, so it names no field. */
export function noteMembership(key: Node, container: Node, context: Context): void {
  const name = stringIn(key);
  const root = rootOf(container, context);
  if (name === undefined || !root || root === "result") return;
  context.references.push({ root, path: [name], offset: key.start, guarded: true });
}
