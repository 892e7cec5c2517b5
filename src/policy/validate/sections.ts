import { parseDuration } from "../../core/duration.ts";
import { quote } from "../../core/text.ts";
import { classOf } from "../classes.ts";
import type { Coverage } from "../coverage.ts";
import type { Place } from "../problem.ts";
import type { BudgetDocument, GrantDocument, RuleDocument } from "../shape.ts";
import { checkApproval } from "./approvals.ts";
import { requireName, type Validation } from "./context.ts";
import { checkExpression } from "./expressions.ts";

const SINGULAR = { tools: "tool", classes: "class", sources: "source" } as const;

export function checkGrant(validation: Validation, place: Place, grant: GrantDocument): void {
  const { document, report } = validation;
  if (grant.to !== "anyone" && Object.keys(grant.to).length === 0) {
    const help = 'Write "anyone" if that is what you mean, or name ids, roles, tenants, surfaces, agents or tasks.';
    report({ place: [...place, "to"], message: "this selector is empty", help });
  }
  if (grant.tools === undefined && grant.sources === undefined) {
    report({ place, message: "this grant gives nothing", help: 'Add "tools" or "sources".' });
  }
  checkNames(validation, place, grant);
  grant.tools?.forEach((name, index) => {
    const tool = Object.hasOwn(document.tools, name) ? document.tools[name] : undefined;
    if (tool === undefined || classOf(document, tool)?.decision !== "never") return;
    const message = `tool ${quote(name)} cannot be granted: its class ${quote(tool.class)} is "never"`;
    report({ place: [...place, "tools", index], message, help: "Remove it from the grant, or give it another class." });
  });
}

export function checkRule(validation: Validation, place: Place, rule: RuleDocument, covered: readonly string[]): void {
  checkCoverage(validation, place, rule);
  const listed = rule.tools !== undefined && rule.classes === undefined;
  checkExpression(validation, [...place, "when"], rule.when, { gives: "boolean", tools: covered, listed });
  checkApproval(validation, [...place, "approval"], rule.approval);
  if (rule.approval !== undefined && rule.decision === "deny") {
    const help = 'Set "decision" to "needs_approval", or remove "approval".';
    validation.report({ place: [...place, "approval"], atKey: true, message: "no approval lifts a deny", help });
  }
}

export function checkBudget(validation: Validation, place: Place, budget: BudgetDocument): void {
  const { report } = validation;
  const { limit, window, tools, classes } = budget;
  checkCoverage(validation, place, budget);
  if (Object.keys(limit).length === 0) {
    report({
      place: [...place, "limit"],
      message: "this limit is empty",
      help: "Set calls, cost, time, turns or retries.",
    });
  }
  if (window !== undefined && parseDuration(window) === 0) {
    report({ place: [...place, "window"], message: "a window of zero would count nothing" });
  }
  if (limit.turns !== undefined && (tools !== undefined || classes !== undefined)) {
    const message = "turns count only in budgets that name no tools or classes";
    report({ place: [...place, "limit", "turns"], atKey: true, message, help: "Give them a budget of their own." });
  }
}

function checkCoverage(validation: Validation, place: Place, coverage: Coverage): void {
  checkNames(validation, place, coverage);
  for (const key of ["tools", "classes"] as const) {
    if (coverage[key]?.length !== 0) continue;
    const help = `Name the ${key}, or leave out "tools" and "classes" to cover every tool.`;
    validation.report({ place: [...place, key], message: `an empty list of ${key} covers nothing`, help });
  }
}

function checkNames(validation: Validation, place: Place, coverage: Coverage): void {
  for (const key of ["tools", "classes", "sources"] as const) {
    coverage[key]?.forEach((name, index) => {
      requireName(validation, [...place, key, index], SINGULAR[key], name, validation.document[key]);
    });
  }
}

export function checkIds({ report }: Validation, section: string, entries: readonly { id: string }[] = []): void {
  const seen = new Set<string>();
  entries.forEach(({ id }, index) => {
    if (seen.has(id)) report({ place: [section, index, "id"], message: `the id ${quote(id)} is used twice` });
    seen.add(id);
  });
}
