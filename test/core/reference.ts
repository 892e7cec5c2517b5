// The policy's meaning, written as plainly as possible, straight from the document. The gate must agree with it.
import { isDeepStrictEqual as same } from "node:util";

/** The conditions that generated policies use, each with its meaning. A throw is an evaluation error. */
export const CONDITIONS = {
  "args.amount > 50": ({ amount }) => number(amount) > 50,
  "args.amount * 2 <= 20": ({ amount }) => number(amount) * 2 <= 20,
  "has(args.region) && args.region == 'eu'": ({ region }) => region === "eu",
  "'admin' in caller.roles": (_, { roles = [] }) => roles.includes("admin"),
  true: () => true,
};

function number(value) {
  if (typeof value !== "number") throw new Error("not a number");
  return value;
}

const FIELDS = { ids: "id", roles: "roles", tenants: "tenant", surfaces: "surface" };
const ORDER = ["allow", "needs_approval", "deny"];

export const strictness = (verdict) => ORDER.indexOf(verdict);

export function hasTool(policy, caller, name) {
  if (!Object.hasOwn(policy.tools, name)) return false;
  const tool = policy.tools[name];
  const matches = (to) =>
    to === "anyone" ||
    Object.entries(to).every(([key, values]) => [caller[FIELDS[key]]].flat().some((value) => values.includes(value)));
  return (
    policy.classes[tool.class].decision !== "never" &&
    policy.grants.some((grant) => grant.tools.includes(name) && matches(grant.to)) &&
    (!tool.identity || Boolean(caller.id)) &&
    (!tool.pins || Boolean(caller.tenant))
  );
}

function covers({ tools, classes }, name, tool) {
  return (!tools && !classes) || tools?.includes(name) || classes?.includes(tool.class);
}

function scopeVerdict(scope, value) {
  const values = [value ?? []].flat();
  const holds = values.length === 0 ? scope.optional : values.every((item) => scope.in.some((one) => same(one, item)));
  return holds ? "allow" : (scope.else ?? "deny");
}

function ruleVerdict({ when, decision }, args, caller) {
  try {
    return CONDITIONS[when](args, caller) ? decision : "allow";
  } catch {
    return "deny";
  }
}

/** `allowed` lists the earlier calls that were allowed. Approval is by the host. */
export function referenceDecision(policy, allowed, { tool: name, arguments: given, caller, approval }) {
  if (!hasTool(policy, caller, name)) return { decision: "deny" };
  const tool = policy.tools[name];
  const args = tool.pins ? { ...given, tenant: caller.tenant } : given;
  const keyOf = (per, { tenant = "", id = "" }) => ({ all: [], tenant: [tenant], caller: [tenant, id] })[per];
  const used = (budget) =>
    allowed.filter(
      (call) =>
        covers(budget, call.tool, policy.tools[call.tool]) &&
        same(keyOf(budget.per, call.caller), keyOf(budget.per, caller)),
    ).length;
  const verdicts = [
    policy.classes[tool.class].decision,
    "tenant" in given && !same(given.tenant, args.tenant) ? "deny" : "allow",
    Object.keys(args).every((key) => key in tool.schema.properties) ? "allow" : "deny",
    ...Object.entries(tool.scope ?? {}).map(([argument, scope]) => scopeVerdict(scope, args[argument])),
    ...policy.rules.filter((rule) => covers(rule, name, tool)).map((rule) => ruleVerdict(rule, args, caller)),
    ...policy.budgets.filter((b) => covers(b, name, tool)).map((b) => (used(b) < b.limit.calls ? "allow" : "deny")),
  ];
  const strictest = ORDER[Math.max(...verdicts.map(strictness))];
  const decision = strictest === "needs_approval" && approval === true ? "allow" : strictest;
  return decision === "allow" ? { decision, arguments: args } : { decision };
}
