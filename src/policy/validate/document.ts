import { isObject, type Json } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import { toolFinder } from "../classes.ts";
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
  const each = <Key, Part>(parts: () => Iterable<[Key, Part]> | undefined, check: (key: Key, part: Part) => void) =>
    attempt(() => {
      for (const [key, part] of parts() ?? []) attempt(() => check(key, part));
    });
  const find = once(() => toolFinder(document));
  const allTools = once(() => Object.keys(document.tools));

  attempt(() => checkApprovers(validation));
  attempt(() => checkApproval(validation, ["approval"], document.approval));
  attempt(() => checkIds(validation, "rules", document.rules));
  attempt(() => checkIds(validation, "budgets", document.budgets));
  each(
    () => Object.entries(document.classes),
    (name, { approval }) => checkApproval(validation, ["classes", name, "approval"], approval),
  );
  each(
    () => Object.entries(document.tools),
    (name, tool) => checkTool(validation, name, tool),
  );
  each(
    () => document.grants?.entries(),
    (index, grant) => checkGrant(validation, ["grants", index], grant),
  );
  each(
    () => document.rules?.entries(),
    (index, rule) => checkRule(validation, ["rules", index], rule, find()(rule) ?? allTools()),
  );
  each(
    () => document.budgets?.entries(),
    (index, budget) => checkBudget(validation, ["budgets", index], budget),
  );
}
