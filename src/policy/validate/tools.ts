import { isObject } from "../../core/json.ts";
import { parseResultPath } from "../../core/result/path.ts";
import { isPlainAscii, quote } from "../../core/text.ts";
import { mutates } from "../classes.ts";
import type { Place } from "../problem.ts";
import { schemaProblems } from "../schema/check.ts";
import { keywordTypos } from "../schema/typos.ts";
import type { ToolDocument } from "../shape.ts";
import { checkApproval } from "./approvals.ts";
import {
  argumentPath,
  checkEntries,
  missingArgument,
  requireArgument,
  requireName,
  type Validation,
} from "./context.ts";
import { checkExpression, type ExpressionUse, fieldProblem } from "./expressions.ts";
import { checkVouchers } from "./origins.ts";
import { checkScope } from "./scopes.ts";

export function checkTool(validation: Validation, name: string, tool: ToolDocument): void {
  const { document, report } = validation;
  const place = ["tools", name];
  if (name === "" || /[*\s]/.test(name) || (!isPlainAscii(name) && /\p{C}/u.test(name))) {
    report({ place, atKey: true, message: "a tool is named exactly, with no wildcard, space or hidden character" });
  }
  requireName(validation, [...place, "class"], "class", tool.class, document.classes);
  if (tool.source !== undefined) requireName(validation, [...place, "source"], "source", tool.source, document.sources);
  else if (tool.as !== undefined) report({ place: [...place, "as"], atKey: true, message: '"as" needs a "source"' });
  for (const problem of isObject(tool.schema) ? [...schemaProblems(tool.schema), ...keywordTypos(tool.schema)] : []) {
    report({ ...problem, place: [...place, "schema", ...problem.place] });
  }
  for (const [argument, from] of Object.entries(tool.pins ?? {})) checkPin(validation, name, argument, from);
  for (const [argument, scope] of Object.entries(tool.scope ?? {})) {
    requireArgument(validation, [...place, "scope", argument], name, argument, true);
    checkScope(validation, [...place, "scope", argument], name, scope);
  }
  checkShownArguments(validation, name, tool);
  if (typeof tool.cost === "string") {
    checkStored(validation, [...place, "cost"], tool, tool.cost, { gives: "number", tools: [name] });
  }
  checkApproval(validation, [...place, "approval"], tool.approval);
  checkEntries(validation, [...place, "returns"], tool.returns, resultPathProblem);
  checkVouchers(validation, place, tool);
  checkOutcome(validation, name, tool);
}

function resultPathProblem(path: string): string | undefined {
  return parseResultPath(path) ? undefined : 'Write a path such as "status", "order.id" or "items[*].sku".';
}

function checkPin(validation: Validation, tool: string, argument: string, from: string): void {
  const place = ["tools", tool, "pins", argument];
  const missing = missingArgument(validation, tool, [argument]);
  if (missing !== undefined) validation.report({ place, atKey: true, ...missing });
  else if (argumentPath(validation.schemaOf(tool), argument).length > 1) {
    const help = 'Bind it with a scope, such as { "in": "[caller.tenant]" }.';
    validation.report({ place, atKey: true, message: "a pin cannot reach into an object", help });
  }
  const problem = /^caller(\.[^.\s]+)+$/.test(from)
    ? fieldProblem("caller", from.split(".").slice(1))
    : { message: "a pin must name a field of the caller", help: 'Write "caller.tenant" or "caller.claims.region".' };
  if (problem !== undefined) validation.report({ place, ...problem });
}

function checkShownArguments(validation: Validation, name: string, { target = [], secret = [] }: ToolDocument): void {
  for (const [key, names] of Object.entries({ target, secret })) {
    names.forEach((argument, index) => {
      const place = ["tools", name, key, index];
      requireArgument(validation, place, name, argument);
      if (key === "target" && secret.includes(argument)) {
        validation.report({ place, message: `${quote(argument)} is secret, so the log cannot show it` });
      }
    });
  }
}

function checkOutcome(validation: Validation, name: string, tool: ToolDocument): void {
  const { document, report } = validation;
  if (tool.outcome === undefined) return;
  const place = ["tools", name, "outcome"];
  const { tool: reader, arguments: makers = {}, expect } = tool.outcome;
  const read = requireName(validation, [...place, "tool"], "tool", reader, document.tools) && document.tools[reader];
  if (read && mutates(document, read)) {
    const help = 'Name a tool of the class "read", or give its class "mutates": false.';
    report({
      place: [...place, "tool"],
      message: `${quote(reader)} is a mutation, and a check is made again and again`,
      help,
    });
  }
  for (const [argument, source] of Object.entries(makers)) {
    const at = [...place, "arguments", argument];
    const missing = read && missingArgument(validation, reader, [argument]);
    if (missing) report({ place: at, atKey: true, ...missing });
    checkStored(validation, at, tool, source, { gives: "any", tools: [name] });
  }
  checkStored(validation, [...place, "expect"], tool, expect, { gives: "boolean", tools: [name], withResult: true });
}

/** Checks an expression whose value or inputs are stored, and which therefore may read no secret. */
function checkStored(
  validation: Validation,
  place: Place,
  tool: ToolDocument,
  source: string,
  use: ExpressionUse,
): void {
  const { report } = validation;
  for (const { root, path, offset } of checkExpression(validation, place, source, use)) {
    const reaches = (secret: string) => path[0] === undefined || secret === path[0] || secret.startsWith(`${path[0]}.`);
    const secret = root === "args" ? tool.secret?.find(reaches) : undefined;
    if (secret !== undefined) {
      report({ place, offset, message: `this would store the secret argument ${quote(secret)}` });
    }
  }
}
