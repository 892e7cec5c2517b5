import { addTo } from "../../core/lists.ts";
import { once, oncePer } from "../../core/once.ts";
import type { Rule } from "../../core/policy.ts";
import type { RuleDocument } from "../../policy/shape.ts";
import { normalForm } from "../conditions.ts";
import type { ToolFacts } from "../tool-facts.ts";
import { approvalInWords } from "../words.ts";
import { requirementFindings } from "./approvals.ts";
import type { ToolPair } from "./comparison.ts";
import { type Comparisons, compareKeys, type Finding, nothing } from "./finding.ts";

type Entry = { readonly written: RuleDocument; readonly rule: Rule };
type RulePair = { old: Rule; now: Rule; tools: ToolPair };

const formOf = oncePer(({ when }: RuleDocument) => normalForm(when));

function entriesOf({ tool, rules }: ToolFacts): Entry[] {
  return rules.map((written, at) => ({ written, rule: tool.rules[at] as Rule }));
}

function about({ id }: Rule, change: string, unproved = false): Finding[] {
  return [{ key: "rules", message: `Rule "${id}" ${change}`, unproved, check: "rule", name: id }];
}

/** For two rules that cover one tool with one condition. */
const RULE: Comparisons<RuleDocument, RulePair> = {
  id: nothing,
  reason: nothing,
  tools: nothing,
  classes: nothing,
  when: nothing,
  decision: ({ old, now }) =>
    old.decision === "deny" && now.decision !== "deny" ? about(old, "now asks for approval where it denied.") : [],
  approval: ({ old, now, tools }) => {
    if (old.decision === "deny" || now.decision === "deny") return [];
    if (old.approval === undefined) {
      const wasStuck = tools.before.tool.approval === undefined && now.approval !== undefined;
      return wasStuck ? about(old, "can now be approved, where nobody could.") : [];
    }
    if (now.approval === undefined) return about(old, `no longer needs approval by ${approvalInWords(old.approval)}.`);
    return requirementFindings(old.approval, now.approval, tools.policies).map((finding) =>
      finding.key === "approval" ? { ...finding, message: `Under rule "${old.id}": ${finding.message}` } : finding,
    );
  },
};

/** Each old rule needs a new one with the same condition that is as strict. Its id does not matter. */
export function ruleFindings(tools: ToolPair): Finding[] {
  const after = entriesOf(tools.after);
  const byId = new Map(after.map((entry) => [entry.rule.id, entry]));
  const byCondition = once(() => {
    const lists = new Map<string, Entry[]>();
    for (const entry of after) addTo(lists, formOf(entry.written), entry);
    return lists;
  });
  return entriesOf(tools.before).flatMap((old) => {
    const against = (now: Entry) =>
      compareKeys(RULE, [old.written, now.written], { old: old.rule, now: now.rule, tools });
    const namesake = byId.get(old.rule.id);
    // Most rules have not changed, and need not be parsed.
    if (namesake?.written.when === old.written.when && against(namesake).length === 0) return [];
    let findings: Finding[] | undefined;
    for (const now of byCondition().get(formOf(old.written)) ?? []) {
      findings = against(now);
      if (findings.every(({ isNote }) => isNote)) break;
    }
    if (findings !== undefined) return findings;
    const { when, decision } = old.written;
    if (namesake) {
      return about(old.rule, `has another condition: ${namesake.written.when}, where it had ${when}.`, true);
    }
    return about(old.rule, `no longer ${decision === "deny" ? "denies" : "asks for approval"} when ${when}.`);
  });
}
