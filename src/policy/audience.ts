import type { Grant, GrantCondition } from "../core/policy.ts";

/** Larger lists stay apart, since each tool would get a copy of them. */
const MOST_VALUES = 16;

/** As few grants as reach the same callers: those that test the same single field become one. */
export function mergedGrants(grants: readonly Grant[]): Grant[] {
  const audience: Grant[] = [];
  const byField = new Map<GrantCondition["field"], Set<string>>();
  for (const grant of grants) {
    const [only, other] = grant.conditions;
    if (only === undefined || other !== undefined || only.values.size > MOST_VALUES) {
      audience.push(grant);
      continue;
    }
    let values = byField.get(only.field);
    if (values === undefined) {
      values = new Set();
      byField.set(only.field, values);
      audience.push({ index: grant.index, conditions: [{ field: only.field, values }] });
    }
    for (const value of only.values) values.add(value);
  }
  return audience;
}
