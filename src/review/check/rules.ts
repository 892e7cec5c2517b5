import type { ASTNode } from "@marcbachmann/cel-js";
import { isList, isObject, type Json, memberAt } from "../../core/json.ts";
import { addTo } from "../../core/lists.ts";
import { compileExpression, parse } from "../../policy/cel/compile.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { RuleDocument } from "../../policy/shape.ts";
import { isGiven } from "../audience.ts";
import { fieldsOf, literalOf, operandsOf, testedLabel } from "../conditions.ts";
import type { ToolFacts } from "../tool-facts.ts";
import type { Warning } from "./warning.ts";

type Literal = string | number | boolean;
/** A field, compared with a constant. */
type Bound = { readonly field: string; readonly operator: string; readonly value: Literal };

const HOLDS: Record<string, (a: Literal, b: Literal) => boolean> = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};
const MIRRORED: Record<string, string> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const SCHEMA_BOUNDS = { minimum: ">=", maximum: "<=", exclusiveMinimum: ">", exclusiveMaximum: "<" };

export function ruleWarnings({ document }: LoadedPolicy, tools: readonly ToolFacts[]): Warning[] {
  const given = tools.filter(({ tool }) => isGiven(tool));
  const labels = new Set(given.flatMap(({ tool }) => tool.labels));
  const covered = new Map<RuleDocument, ToolFacts[]>();
  for (const facts of given) for (const rule of facts.rules) addTo(covered, rule, facts);
  return (document.rules ?? []).flatMap((rule, index): Warning[] => {
    const why = whyDead(rule, covered.get(rule) ?? [], labels);
    if (why === undefined) return [];
    const message = `rule "${rule.id}" can never fire: ${why}`;
    const help = "Mend its condition or what it covers, or remove it.";
    return [{ warning: "dead-rule", at: rule.id, place: ["rules", index, "when"], message, help }];
  });
}

function whyDead({ when }: RuleDocument, tools: readonly ToolFacts[], labels: ReadonlySet<string>): string | undefined {
  if (tools.length === 0) return "no caller has a tool that it covers";
  const tree = parse(when);
  let why: string | undefined;
  for (const facts of tools) {
    why = whyFalse(tree, facts, labels);
    if (why === undefined) break;
  }
  return why;
}

/** Why a condition holds for no call of the tool that passes its schema and scopes, if that can be told. */
function whyFalse(node: ASTNode, facts: ToolFacts, labels: ReadonlySet<string>): string | undefined {
  if (node.op === "||") return whyFalse(node.args[0], facts, labels) && whyFalse(node.args[1], facts, labels);
  const parts = operandsOf(node, "&&");
  const bounds = parts.flatMap((part) => boundOf(part) ?? []);
  const impossible = bounds.find(({ field }) => !canHold(field, bounds, facts));
  if (impossible) return `no value that ${impossible.field} may have meets it`;
  if (parts.length > 1) return parts.map((part) => whyFalse(part, facts, labels)).find(Boolean);
  const label = testedLabel(node);
  if (label !== undefined) return labels.has(label) ? undefined : `no tool that anyone has gives the label "${label}"`;
  return isAlwaysFalse(node) ? "its condition is always false" : undefined;
}

function isAlwaysFalse({ input, start, end }: ASTNode): boolean {
  const compiled = compileExpression(input.slice(start, end), "boolean");
  try {
    return "evaluate" in compiled && compiled.references.length === 0 && compiled.evaluate({} as never) === false;
  } catch {
    return false;
  }
}

function boundOf(node: ASTNode): Bound | undefined {
  if (!Object.hasOwn(HOLDS, node.op)) return undefined;
  const [left, right] = node.args as [ASTNode, ASTNode];
  const isMirrored = literalOf(left) !== undefined;
  const [field, value] = [fieldsOf(isMirrored ? right : left)?.join("."), literalOf(isMirrored ? left : right)];
  const operator = (isMirrored && MIRRORED[node.op]) || node.op;
  return field === undefined || value === undefined ? undefined : { field, operator, value };
}

/** Bounds on one field can all hold only if they do at, between or beyond their constants. */
function canHold(field: string, all: readonly Bound[], facts: ToolFacts): boolean {
  const { choices, bounds: given } = knownOf(field, facts);
  const bounds = [...all.filter((bound) => bound.field === field), ...given];
  const numbers = bounds.flatMap(({ value }) => (typeof value === "number" ? value : [])).sort((a, b) => a - b);
  const between = numbers.map((value, at) => (value + (numbers[at + 1] ?? Infinity)) / 2);
  const equal = bounds.filter(({ operator }) => operator === "==").map(({ value }) => value);
  const others = numbers.length === bounds.length ? [-Infinity, ...numbers, ...between] : undefined;
  const candidates = choices ?? (equal.length > 0 ? equal : others);
  // A comparison across types is an error, which denies.
  const meets = (candidate: Json) =>
    bounds.every(
      ({ operator, value }) => typeof candidate !== typeof value || HOLDS[operator]?.(candidate as Literal, value),
    );
  return candidates?.some(meets) ?? true;
}

/** What the tool's own definition says of a field. */
function knownOf(field: string, { loaded, tool, written }: ToolFacts): { choices?: readonly Json[]; bounds: Bound[] } {
  if (field === "tool.name" || field === "tool.class") {
    return { choices: [field === "tool.name" ? tool.name : tool.class], bounds: [] };
  }
  const [root, ...path] = field.split(".");
  if (root !== "args") return { bounds: [] };
  const place = path.flatMap((key) => ["properties", key]);
  const found = memberAt(loaded.schemaOf(tool.name), place);
  const schema = isObject(found) ? found : {};
  const scope = memberAt(written.scope, [path.join(".")]);
  const isFirm = isObject(scope) && scope.else !== "needs_approval" && scope.optional !== true;
  const only = schema.const === undefined ? undefined : [schema.const];
  const choices = [schema.enum, only, isFirm && scope.in].find(isList);
  const bounds = Object.entries(SCHEMA_BOUNDS).flatMap(([keyword, operator]) => {
    const value = schema[keyword];
    return typeof value === "number" ? { field, operator, value } : [];
  });
  return { choices, bounds };
}
