import { isObject, type Json } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import { toolFinder } from "../coverage.ts";
import type { Place, Problem } from "../problem.ts";
import type { ToolSchema } from "../schema/arguments.ts";
import type { PolicyDocument } from "../shape.ts";
import { shapeProblems } from "../shape-problems.ts";
import { isPlainlyWellShaped, loadShape } from "../well-shaped.ts";
import { checkApproval, checkApprovers } from "./approvals.ts";
import type { Validation } from "./context.ts";
import { checkBudget, checkGrant, checkIds, checkRule } from "./sections.ts";
import { checkTool } from "./tools.ts";

/** All that is wrong with a policy: in its shape, and in the meaning of each part whose shape lets it be read. */
export function policyProblems(value: Json, schemaOf: (tool: string) => ToolSchema): Problem[] {
  const misshapen = isPlainlyWellShaped(value) ? [] : shapeProblems(loadShape().policyShape, value);
  if (!isObject(value)) return misshapen;
  const document = value as unknown as PolicyDocument;
  const problems: Problem[] = [];
  const validation: Validation = { document, schemaOf, report: (problem) => problems.push(problem) };

  // The checks trust the document's type. Where its shape is wrong they may throw, and that part's fault is reported.
  const attempt = (check: () => void) => {
    try {
      check();
    } catch (error) {
      if (misshapen.length === 0) throw error;
    }
  };
  checkParts(validation, attempt);

  const faulty = new Set(misshapen.map(({ place }) => place.join("\0")));
  const isEcho = (place: Place) => place.some((_, index) => faulty.has(place.slice(0, index + 1).join("\0")));
  return [...misshapen, ...problems.filter(({ place }) => !isEcho(place))];
}

function checkParts(validation: Validation, attempt: (check: () => void) => void): void {
  const { document } = validation;
  const { classes, tools, grants, rules, budgets } = document;
  const each = <Part>(parts: Record<string, Part> | undefined, check: (part: Part, name: string) => void) => {
    for (const [name, part] of Object.entries(parts ?? {})) attempt(() => check(part, name));
  };
  const eachItem = <Part>(section: string, parts: Part[] | undefined, check: (part: Part, place: Place) => void) => {
    for (const [index, part] of Array.isArray(parts) ? parts.entries() : []) {
      attempt(() => check(part, [section, index]));
    }
  };
  const find = once(() => toolFinder(document));
  const allTools = once(() => Object.keys(tools));

  attempt(() => checkApprovers(validation));
  attempt(() => checkApproval(validation, ["approval"], document.approval));
  attempt(() => checkIds(validation, "rules", rules));
  attempt(() => checkIds(validation, "budgets", budgets));
  each(classes, ({ approval }, name) => checkApproval(validation, ["classes", name, "approval"], approval));
  each(tools, (tool, name) => checkTool(validation, name, tool));
  eachItem("grants", grants, (grant, place) => checkGrant(validation, place, grant));
  eachItem("rules", rules, (rule, place) => checkRule(validation, place, rule, find()(rule) ?? allTools()));
  eachItem("budgets", budgets, (budget, place) => checkBudget(validation, place, budget));
}
