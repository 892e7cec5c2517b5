import { sameJson } from "../../core/json.ts";
import { EACH } from "../../core/result/path.ts";
import type { ToolDocument } from "../../policy/shape.ts";
import { isGiven } from "../audience.ts";
import { normalForm, reads } from "../conditions.ts";
import { expressionsOf, type ToolFacts } from "../tool-facts.ts";
import { listedBriefly } from "../words.ts";
import { grantFindings, needFindings, pinFindings } from "./access.ts";
import { approvalFindings } from "./approvals.ts";
import { budgetFindings, costFindings } from "./budgets.ts";
import type { Comparison, ToolPair } from "./comparison.ts";
import { beyond, type Comparisons, compareKeys, type Finding, nothing, pathsBeyond } from "./finding.ts";
import { ruleFindings } from "./rules.ts";
import { schemaFindings } from "./schema.ts";
import { scopeFindings } from "./scopes.ts";
import { routeFindings } from "./sources.ts";

/** One finding if there are any items. `say` gets them as a list in words. */
function ifAny(key: string, items: readonly string[], say: (list: string) => string, unproved = false): Finding[] {
  const quoted = items.map((item) => `"${item}"`);
  return items.length === 0 ? [] : [{ key, message: say(listedBriefly(quoted)), unproved }];
}

const dotted = (path: readonly unknown[]) => path.map((part) => (part === EACH ? "[*]" : part)).join(".");

const TOOL: Comparisons<ToolDocument, ToolPair> = {
  description: nothing,
  class: classFindings,
  schema: ({ before, after }) =>
    schemaFindings(before.loaded.schemaOf(before.tool.name), after.loaded.schemaOf(after.tool.name)),
  identity: needFindings,
  pins: pinFindings,
  scope: scopeFindings,
  cost: costFindings,
  approval: approvalFindings,
  labels: labelFindings,
  vouches: (pair) => originFindings("vouches", pair),
  mentions: (pair) => originFindings("mentions", pair),
  target: ({ before, after }) => {
    const shown = pathsBeyond(after.tool.target, before.tool.target).map(dotted);
    return ifAny("target", shown, (list) => `The log now shows ${list}.`);
  },
  secret: ({ before, after }) => {
    const bared = pathsBeyond(before.tool.secret, after.tool.secret).map(dotted);
    return ifAny("secret", bared, (list) => `No longer secret: ${list}.`);
  },
  returns: ({ before, after }) => {
    if (before.tool.returns === undefined) return [];
    if (after.tool.returns === undefined) {
      return [{ key: "returns", message: "The whole result now reaches the model." }];
    }
    const added = pathsBeyond(after.tool.returns, before.tool.returns).map((path) => dotted(path) || "$");
    return ifAny("returns", added, (list) => `More of the result reaches the model: ${list}.`);
  },
  outcome: ({ before, after }) => {
    if (before.tool.outcome === undefined || sameJson(outcomeOf(before), outcomeOf(after))) return [];
    if (after.tool.outcome === undefined) return [{ key: "outcome", message: "The outcome is no longer checked." }];
    return [{ key: "outcome", message: "The outcome is checked differently.", unproved: true }];
  },
  source: routeFindings,
  as: nothing,
};

function classFindings({ before, after }: ToolPair): Finding[] {
  const [old, now] = [before.tool, after.tool];
  const findings: Finding[] = [];
  if (old.decision === "needs_approval" && now.decision === "allow") {
    findings.push({ key: "class", message: "Calls no longer need approval.", check: "class" });
  }
  if (old.mutates && !now.mutates) {
    findings.push({ key: "class", message: "Calls no longer count as mutations, whose outcomes are reported." });
  }
  if (old.class !== now.class && expressionsOf(before).some((source) => reads(source, "tool", "class"))) {
    const message = `The class is now "${now.class}", not "${old.class}", and a condition reads it.`;
    findings.push({ key: "class", message, unproved: true, check: "rule" });
  }
  return findings;
}

function labelFindings({ before, after, policies }: ToolPair): Finding[] {
  const [old, now] = [before.tool.labels, after.tool.labels];
  const loosening = beyond(now, old).filter((label) => policies.before.labels().mayLoosen(label));
  return [
    ...ifAny("labels", beyond(old, now), (list) => `A call no longer labels the run ${list}.`),
    ...ifAny("labels", loosening, (list) => `A call now labels the run ${list}, which a condition may reward.`, true),
  ];
}

function originFindings(key: "vouches" | "mentions", { before, after }: ToolPair): Finding[] {
  const claims = ({ written }: ToolFacts) =>
    Object.entries(written[key] ?? {}).flatMap(([kind, paths]) => paths.map((path) => `${kind}: ${path}`));
  return ifAny(key, beyond(claims(after), claims(before)), (list) => `The result now gives the origin ${list}.`);
}

function outcomeOf({ tool, written: { outcome } }: ToolFacts) {
  if (outcome === undefined) return undefined;
  const makers = Object.entries(outcome.arguments ?? {}).map(([name, source]) => [name, normalForm(source)]);
  const expect = normalForm(outcome.expect);
  return { ...outcome, arguments: Object.fromEntries(makers), expect, within: tool.outcome?.within };
}

/** All the ways in which one tool of the new policy may admit more. */
export function toolFindings(policies: Comparison, after: ToolFacts): Finding[] {
  if (!isGiven(after.tool)) return [];
  const before = policies.before.tools.get(after.tool.name);
  const gain = after.tool.decision === "allow" ? "the tool" : "the tool, with approval";
  if (before === undefined || !isGiven(before.tool)) return grantFindings([], after.tool.grants, gain);
  const pair = { before, after, policies };
  return [
    ...grantFindings(before.tool.grants, after.tool.grants, gain),
    ...compareKeys(TOOL, [before.written, after.written], pair),
    ...ruleFindings(pair),
    ...budgetFindings(before.tool.budgets, after.tool.budgets),
  ];
}
