// What can be told from a CEL expression without running it.

import type { ASTNode } from "@marcbachmann/cel-js";
import { type Reference, stringIn } from "../policy/cel/adapt.ts";
import { parse, referencesIn } from "../policy/cel/compile.ts";

/** Whether the expression reads this field, or the whole variable that holds it. */
export function reads(source: string, root: Reference["root"], field: string): boolean {
  return referencesIn(source).some((each) => each.root === root && (each.path[0] ?? field) === field);
}

const isNode = (value: unknown): value is ASTNode => typeof value === "object" && value !== null && "op" in value;

/** A node and all below it. */
export function nodesIn(node: ASTNode): ASTNode[] {
  return [node, ...[node.args].flat(3).filter(isNode).flatMap(nodesIn)];
}

function spell(part: unknown): string {
  if (Array.isArray(part)) return `[${part.map(spell).join()}]`;
  if (isNode(part)) return `${part.op}(${spell(part.args)})`;
  return typeof part === "string" || part instanceof Uint8Array
    ? JSON.stringify(part)
    : String(part?.valueOf() ?? null);
}

/** One text for one expression, whatever its spacing, quotes and spare brackets. */
export function normalForm(source: string): string {
  return spell(parse(source));
}

export function sameExpression(a: string, b: string): boolean {
  return a === b || normalForm(a) === normalForm(b);
}

/** `["args", "amount"]` for `args.amount`. Undefined if the node is no plain chain of fields. */
export function fieldsOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return [node.args];
  const key = node.op === "." ? node.args[1] : node.op === "[]" ? stringIn(node.args[1]) : undefined;
  const before = key === undefined ? undefined : fieldsOf((node.args as [ASTNode, unknown])[0]);
  return before && key !== undefined ? [...before, key] : undefined;
}

export function literalOf(node: ASTNode): string | number | boolean | undefined {
  const value = node.op === "-_" ? literalOf(node.args) : node.op === "value" ? node.args?.valueOf() : undefined;
  if (typeof value === "bigint" || typeof value === "number") return node.op === "-_" ? -Number(value) : Number(value);
  return typeof value === "string" || typeof value === "boolean" ? value : undefined;
}

/** The label in `'label' in run.labels`. */
export function testedLabel(node: ASTNode): string | undefined {
  return node.op === "in" && fieldsOf(node.args[1])?.join(".") === "run.labels" ? stringIn(node.args[0]) : undefined;
}

/** The operands of a chain of one operator. */
export function operandsOf(node: ASTNode, operator: "&&" | "||"): ASTNode[] {
  return node.op === operator ? node.args.flatMap((side) => operandsOf(side, operator)) : [node];
}
