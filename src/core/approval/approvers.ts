import type { Approver, Approvers, Requirement } from "../policy.ts";
import type { Caller } from "../request.ts";

export const KEYS_UNKNOWN =
  "No signature can be checked while the policy file is missing or broken. Try again once it is mended.";

export function approverWithKey(approvers: Approvers, key: string): Approver | undefined {
  return [...approvers.values()].find(({ keys }) => keys.includes(key));
}

export function servesTenant({ tenants }: Approver, { tenant }: Caller): boolean {
  return tenants === undefined || (tenant !== undefined && tenants.includes(tenant));
}

/** Whether this approver's signature counts towards one requirement. */
function counts(approver: Approver, { by, excludeCaller }: Requirement, caller: Caller): boolean {
  if (by === "host" || !servesTenant(approver, caller) || (excludeCaller && approver.name === caller.id)) return false;
  return by.includes(approver.name) || approver.groups.some((group) => by.includes(group));
}

export function mayAnswer(approver: Approver, requires: readonly Requirement[], caller: Caller): boolean {
  return requires.some((requirement) => counts(approver, requirement, caller));
}

export function hasQuorum(requirement: Requirement, signers: readonly Approver[], caller: Caller): boolean {
  return new Set(signers.filter((signer) => counts(signer, requirement, caller))).size >= requirement.quorum;
}

export function describeRequirement({ by, quorum }: Requirement): string {
  if (by === "host") return "the user";
  if (by.length === 0) return "an approver, but the policy names none";
  if (by.length === 1 && quorum === 1) return by[0] as string;
  return quorum === 1 ? by.join(" or ") : `${quorum} of ${by.join(", ")}`;
}
