import { formatDuration } from "../../core/duration.ts";
import type { Approver, Requirement } from "../../core/policy.ts";
import type { PolicyDocument } from "../../policy/shape.ts";
import { asksPlainly, mayAsk, signersOf } from "../tool-facts.ts";
import { approvalInWords, listedBriefly } from "../words.ts";
import type { Comparison, ToolPair } from "./comparison.ts";
import { beyond, type Comparisons, compareKeys, type Finding, note, nothing } from "./finding.ts";

type ApproverDocument = NonNullable<PolicyDocument["approvers"]>[string];
type RequirementPair = { before: Requirement; after: Requirement; policies: Comparison };

const finding = (message: string, key = "approval"): Finding[] => [{ key, message }];

const APPROVER: Comparisons<ApproverDocument, { before: Approver; after: Approver }> = {
  groups: nothing,
  keys: ({ before, after }) =>
    beyond(after.keys, before.keys).length > 0 ? finding(`Approver ${after.name} has a new key.`, "approvers") : [],
  tenants: ({ before, after }) => {
    const added = after.tenants === undefined ? ["every tenant"] : beyond(after.tenants, before.tenants);
    if (before.tenants === undefined || added.length === 0) return [];
    return finding(`Approver ${after.name} now answers for ${listedBriefly(added)}.`, "approvers");
  },
};

const REQUIREMENT: Comparisons<Requirement, RequirementPair> = {
  by: signerFindings,
  quorum: ({ before, after }) =>
    after.quorum < before.quorum ? finding(`The quorum falls from ${before.quorum} to ${after.quorum}.`) : [],
  excludeCaller: ({ before, after }) =>
    before.excludeCaller && !after.excludeCaller ? finding("A caller may now approve their own call.") : [],
  ttl: ({ before, after }) => {
    const lasts = `lasts ${formatDuration(after.ttl)}`;
    if (after.ttl > before.ttl) return finding(`An approval ${lasts}, up from ${formatDuration(before.ttl)}.`);
    if (after.ttl === before.ttl || after.by === "host") return [];
    return [note("approval", `A rejection now ${lasts}, so the call can be put to an approver again sooner.`)];
  },
};

function signerFindings({ before, after, policies }: RequirementPair): Finding[] {
  if (after.by === "host") {
    return before.by === "host" ? [] : finding("The host's own prompt now approves, with no signature.");
  }
  const [earlier, signers] = [signersOf(policies.before, before), signersOf(policies.after, after)];
  const added = beyond(signers, earlier);
  const instead = before.by === "host" ? ", in place of the user at the host's prompt" : "";
  return [
    ...(added.length > 0 ? finding(`${listedBriefly(added)} may now approve${instead}.`) : []),
    ...beyond(signers, added).flatMap((name) => approverFindings(name, policies)),
  ];
}

function approverFindings(name: string, { before, after }: Comparison): Finding[] {
  const written = [before.document.approvers?.[name], after.document.approvers?.[name]];
  const pair = { before: before.policy.approvers.get(name), after: after.policy.approvers.get(name) };
  return compareKeys(APPROVER, written as never, pair as Record<keyof typeof pair, Approver>);
}

export function requirementFindings(before: Requirement, after: Requirement, policies: Comparison): Finding[] {
  return policies.remember(["requirement", before, after], () =>
    compareKeys(REQUIREMENT, [before, after], { before, after, policies }),
  );
}

/** Compares the settings that apply to the tool, whether they come from it, its class or the default. */
export function approvalFindings({ before, after, policies }: ToolPair): Finding[] {
  // What the old policy let pass unasked is narrower with any approver.
  if (!mayAsk(before) || !mayAsk(after)) return [];
  const [old, now] = [before.tool.approval, after.tool.approval];
  if (old !== undefined && now !== undefined) return requirementFindings(old, now, policies);
  // Without settings nobody can approve, unless every rule that asks brings its own.
  if (old === undefined) {
    return now && asksPlainly(before) ? finding("Calls that nobody could approve can now be approved.") : [];
  }
  const rulesSuffice = after.tool.rules.some(({ approval }) => approval !== undefined);
  return rulesSuffice ? finding(`Approval by ${approvalInWords(old)} is no longer needed.`) : [];
}
