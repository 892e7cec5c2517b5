import { once, oncePer } from "../../core/once.ts";
import type { Grant } from "../../core/policy.ts";
import { callerBeyond, grantFinder } from "../audience.ts";
import { audienceInWords } from "../words.ts";
import type { ToolPair } from "./comparison.ts";
import { beyond, type Finding } from "./finding.ts";

const SHOWN_VALUES = 8;

const keyOf = oncePer(({ conditions }: Grant) =>
  conditions
    .map(({ field, values }) => JSON.stringify([field, ...[...values].sort()]))
    .sort()
    .join(),
);

/** The audiences in `after` that hold a caller whom no grant in `before` reaches. `gain` is what they get. */
export function grantFindings(before: readonly Grant[], after: readonly Grant[], gain: string): Finding[] {
  const known = new Set(before.map(keyOf));
  const finder = once(() => grantFinder(before));
  return after.flatMap((grant) => {
    const caller = known.has(keyOf(grant)) ? undefined : callerBeyond(grant, finder()(grant.conditions));
    if (caller === undefined) return [];
    const who = audienceInWords(newPartOf(grant, finder()), SHOWN_VALUES);
    const message = who === "anyone" ? `Anyone gains ${gain}.` : `Callers with ${who} gain ${gain}.`;
    return { key: "grants", message, check: "tool", caller };
  });
}

/** The grant without the values that bring nobody new. */
function newPartOf(grant: Grant, near: ReturnType<typeof grantFinder>): Grant {
  const conditions = grant.conditions.map(({ field, values }, at) => {
    const only = (value: string) => grant.conditions.with(at, { field, values: new Set([value]) });
    const isNew = (value: string) =>
      callerBeyond({ ...grant, conditions: only(value) }, near(only(value))) !== undefined;
    return { field, values: new Set([...values].filter(isNew)) };
  });
  return { ...grant, conditions };
}

export function needFindings({ before, after }: ToolPair): Finding[] {
  const names = (paths: readonly (readonly string[])[]) => paths.map((path) => `caller.${path.join(".")}`);
  // A pin that has gone is reported as that.
  const pinned = names(before.tool.pins.map(({ from }) => from));
  return beyond(names(before.tool.needs), [...names(after.tool.needs), ...pinned])
    .filter((field) => !after.tool.grants.every((grant) => demands(grant, field)))
    .map((field) => ({ key: "identity", message: `Callers without ${field} gain the tool.`, check: "tool" }));
}

function demands({ conditions }: Grant, name: string): boolean {
  return conditions.some(({ field }) => `caller.${field}` === name);
}

export function pinFindings({ before, after }: ToolPair): Finding[] {
  return Object.entries(before.written.pins ?? {}).flatMap(([name, from]) => {
    const now = after.tool.pins.find(({ argument }) => argument === name)?.from.join(".");
    if (`caller.${now}` === from) return [];
    const message =
      now === undefined
        ? `"${name}" is no longer set from ${from}.`
        : `"${name}" is now set from caller.${now}, not from ${from}.`;
    return { key: "pins", message, check: "pin", name };
  });
}
