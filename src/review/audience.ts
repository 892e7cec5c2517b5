import { absence, reaches } from "../core/access.ts";
import { type JsonObject, memberAt, setMember } from "../core/json.ts";
import { addTo } from "../core/lists.ts";
import type { Grant, GrantCondition, Tool } from "../core/policy.ts";
import type { Caller } from "../core/request.ts";

const PLACEHOLDER = "example";
/** From the field whose values are likeliest to differ between grants. */
const TELLING_FIELDS = ["id", "task", "agent", "tenant", "roles", "surface"];

export function reachesSomeone({ conditions }: Grant): boolean {
  return conditions.every(({ values }) => values.size > 0);
}

/** Whether any caller at all can have the tool. */
export function isGiven({ decision, grants }: Tool): boolean {
  return decision !== "never" && grants.some(reachesSomeone);
}

function withField(caller: Caller, field: GrantCondition["field"], value: string): Caller {
  return { ...caller, [field]: field === "roles" ? [value] : value };
}

/** The callers that only just match a grant: one value for each of its keys, and nothing else. */
export function* leastCallers(conditions: readonly GrantCondition[]): Generator<Caller> {
  const [first, ...rest] = conditions;
  if (first === undefined) return yield {};
  for (const others of leastCallers(rest)) {
    for (const value of first.values) yield withField(others, first.field, value);
  }
}

/**
 * A caller whom `grant` reaches and none of `others` does. Stating more about a caller never loses them a grant, so
 * only the least callers matter, and of those one for each set of grants that still match.
 */
export function callerBeyond(grant: Grant, others: readonly Grant[]): Caller | undefined {
  function search(depth: number, caller: Caller, matching: readonly Grant[]): Caller | undefined {
    if (matching.some((other) => reaches(other, caller))) return undefined;
    const condition = grant.conditions[depth];
    if (condition === undefined) return caller;
    const tried = new Set<string>();
    for (const value of condition.values) {
      const left = matching.filter(({ conditions }) =>
        conditions.every(({ field, values }) => field !== condition.field || values.has(value)),
      );
      const key = left.map(({ index }) => index).join();
      const found = tried.has(key) ? undefined : search(depth + 1, withField(caller, condition.field, value), left);
      if (found !== undefined) return found;
      tried.add(key);
    }
    return undefined;
  }
  return search(0, {}, others);
}

/** Gives a function that finds the grants which could reach a caller who has only some of the given values. */
export function grantFinder(grants: readonly Grant[]) {
  type Values = { readonly field: string; readonly values: Iterable<string> };
  const keysOf = ({ field, values }: Values) => Array.from(values, (value) => `${field} ${value}`);
  const rank = ({ field }: Values) => TELLING_FIELDS.indexOf(field);
  const filed = new Map<string, Grant[]>();
  for (const grant of grants) {
    const [first] = grant.conditions.toSorted((a, b) => rank(a) - rank(b));
    for (const key of first ? keysOf(first) : [""]) addTo(filed, key, grant);
  }
  return (given: readonly Values[]) => [
    ...new Set(["", ...given.flatMap(keysOf)].flatMap((key) => filed.get(key) ?? [])),
  ];
}

/** The caller, with a made-up value for each of these fields that it lacks. */
export function withFields(
  caller: Caller,
  fields: readonly (readonly string[])[],
  value: unknown = PLACEHOLDER,
): Caller {
  const filled = structuredClone(caller);
  for (const path of fields) {
    if (path.length === 0 || memberAt(filled, path) !== undefined) continue;
    let holder = filled as Record<string, unknown>;
    for (const key of path.slice(0, -1)) {
      if (typeof memberAt(holder, [key]) !== "object") setMember(holder, key, {});
      holder = holder[key] as JsonObject;
    }
    const isText = path[0] !== "claims" && path[0] !== "roles";
    setMember(holder, path.at(-1) as string, isText ? PLACEHOLDER : path[0] === "roles" ? [PLACEHOLDER] : value);
  }
  return filled;
}

/** Some caller who has the tool. */
export function callerWith(tool: Tool): Caller | undefined {
  const [least = {}] = leastCallers(tool.grants.find(reachesSomeone)?.conditions ?? []);
  const caller = withFields(least, tool.needs);
  return absence(tool, caller) === undefined ? caller : undefined;
}
