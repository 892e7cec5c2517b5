import { isList, type Json, memberAt } from "./json.ts";
import type { Grant, GrantCondition, Policy, Tool } from "./policy.ts";
import type { Caller } from "./request.ts";

/** Why the caller lacks the tool, or undefined if they have it. Listing and deciding both ask here. */
export function absence(tool: Tool, caller: Caller): string | undefined {
  if (tool.decision === "never") return `Class "${tool.class}" is never a tool.`;
  if (!tool.grants.some((grant) => reaches(grant, caller))) return "No grant gives this tool to the caller.";
  for (const field of tool.needs) {
    if (callerValue(caller, field) === undefined) return `The tool needs caller.${field.join(".")}.`;
  }
  return undefined;
}

export function toolsOf(policy: Policy, caller: Caller): Tool[] {
  return [...policy.tools.values()].filter((tool) => absence(tool, caller) === undefined);
}

export function reaches(grant: Grant, caller: Caller): boolean {
  for (const condition of grant.conditions) if (!matches(condition, caller)) return false;
  return true;
}

function matches({ field, values }: GrantCondition, caller: Caller): boolean {
  if (field === "roles") return caller.roles?.some((role) => values.has(role)) === true;
  const value = caller[field];
  return value !== undefined && values.has(value);
}

/** An empty value counts as missing: many tools read an empty filter as "everything". */
export function callerValue(caller: Caller, field: readonly string[]): Json | undefined {
  const value = memberAt(caller, field);
  return value === null || value === "" || (isList(value) && value.length === 0) ? undefined : value;
}
