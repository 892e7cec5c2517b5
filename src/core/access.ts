import { isList, type Json, memberAt } from "./json.ts";
import type { Grant, GrantCondition, Policy, Tool } from "./policy.ts";
import type { Caller } from "./request.ts";

/** Why the caller lacks the tool, or undefined if they have it. Listing and deciding both ask here. */
export function absence(tool: Tool, caller: Caller): string | undefined {
  if (tool.decision === "never") return tool.classReason;
  return whyNotGiven(tool.audience(), tool.needs, caller);
}

/** Why these grants do not give the caller something that needs these fields of theirs. */
export function whyNotGiven(grants: readonly Grant[], needs: Tool["needs"], caller: Caller): string | undefined {
  if (!isGranted(grants, caller)) return "No grant gives this tool to the caller.";
  for (const field of needs) {
    if (callerValue(caller, field) === undefined) return `The tool needs caller.${field.join(".")}.`;
  }
  return undefined;
}

export function toolsOf(policy: Policy, caller: Caller): Tool[] {
  return [...policy.tools.values()].filter((tool) => absence(tool, caller) === undefined);
}

function isGranted(grants: readonly Grant[], caller: Caller): boolean {
  for (const grant of grants) if (reaches(grant, caller)) return true;
  return false;
}

export function reaches(grant: Grant, caller: Caller): boolean {
  for (const condition of grant.conditions) if (!matches(condition, caller)) return false;
  return true;
}

function matches({ field, values }: GrantCondition, caller: Caller): boolean {
  const value = caller[field];
  if (typeof value !== "object") return value !== undefined && values.has(value);
  for (const role of value) if (values.has(role)) return true;
  return false;
}

/** An empty value counts as missing: many tools read an empty filter as "everything". */
export function callerValue(caller: Caller, field: readonly string[]): Json | undefined {
  const value = field.length === 1 ? caller[field[0] as keyof Caller] : memberAt(caller, field);
  return value === null || value === "" || (isList(value) && value.length === 0) ? undefined : value;
}
