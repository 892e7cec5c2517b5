import fc from "fast-check";
import { CONDITIONS } from "./reference.ts";

export const TOOL_NAMES = ["a", "b", "c", "toString"];
const CLASSES = {
  read: { decision: "allow" },
  mutation: { decision: "needs_approval" },
  payout: { decision: "never" },
};
const SCHEMA = {
  type: "object",
  properties: { amount: {}, region: { type: ["string", "null"] }, tenant: {}, items: {} },
};

const some = (...values) => fc.subarray(values);
const atLeastOne = (...values) => fc.subarray(values, { minLength: 1 });
const one = fc.constantFrom;
const partial = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const rarely = (value) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, { arbitrary: value, weight: 1 });

export const scope = partial(
  { in: some(1, 2, "1", "eu"), optional: fc.boolean(), else: one("deny", "needs_approval") },
  ["in"],
);

const tool = partial(
  {
    class: one("read", "read", "mutation", "mutation", "payout"),
    schema: fc.constant(SCHEMA),
    identity: fc.boolean(),
    pins: fc.constant({ tenant: "caller.tenant" }),
    scope: rarely(partial({ items: scope })),
  },
  ["class", "schema"],
);

const selector = partial({
  ids: rarely(some("ana", "ben")),
  roles: some("admin", "support"),
  tenants: rarely(some("t1", "t2")),
  surfaces: rarely(some("panel")),
}).filter((fields) => Object.values(fields).some(Boolean));

const coverage = { tools: atLeastOne(...TOOL_NAMES), classes: atLeastOne("read", "mutation") };

export const rule = partial(
  { ...coverage, when: one(...Object.keys(CONDITIONS)), decision: one("deny", "needs_approval") },
  ["when", "decision"],
);

export const budget = partial(
  { ...coverage, per: one("caller", "tenant", "all"), limit: partial({ calls: fc.nat(5) }, ["calls"]) },
  ["per", "limit"],
);

const withIds = (entries) => entries.map((entry, index) => ({ id: `n${index}`, ...entry }));

export const policy = fc
  .record({
    tools: fc.record(Object.fromEntries(TOOL_NAMES.map((name) => [name, tool]))),
    grants: fc.array(fc.record({ to: fc.oneof(fc.constant("anyone"), selector), tools: some(...TOOL_NAMES) }), {
      maxLength: 6,
      size: "max",
    }),
    rules: fc.array(rule, { maxLength: 2 }),
    budgets: fc.array(budget, { maxLength: 2 }),
  })
  .map(({ tools, grants, rules, budgets }) => ({
    version: 1,
    classes: CLASSES,
    approval: { by: "host" },
    tools,
    grants: grants.map(({ to, tools: names }) => ({
      to,
      tools: names.filter((name) => tools[name].class !== "payout"),
    })),
    rules: withIds(rules),
    budgets: withIds(budgets),
  }))
  .map((document) => JSON.parse(JSON.stringify(document)));

export const caller = partial({
  id: one("ana", "ben", ""),
  roles: some("admin", "support"),
  tenant: one("t1", "t1", "t2", ""),
  surface: one("panel", "widget"),
});

export const request = partial(
  {
    tool: one(...TOOL_NAMES, ...TOOL_NAMES, "A", "constructor"),
    arguments: partial({
      amount: one(5, 30, 30, 50, 50.5, "9"),
      region: one("eu", "us", null),
      tenant: rarely(one("t1", "t2")),
      items: one(1, "1", [1, 2], [1, "eu"], [], null),
      extra: rarely(one(undefined, true)),
    }),
    caller,
    approval: fc.boolean(),
  },
  ["tool", "arguments", "caller"],
).map((value) => JSON.parse(JSON.stringify(value)));

export const requests = fc.array(request, { minLength: 8, maxLength: 20 });
