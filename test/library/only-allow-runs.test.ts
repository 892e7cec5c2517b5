import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createGate } from "../../src/index.ts";

const NAMES = ["a", "b", "c"];
const schema = { type: "object", properties: { n: { type: "integer" }, tenant: {} }, required: ["n"] };
const classes = { read: { decision: "allow" }, ask: { decision: "needs_approval" }, never: { decision: "never" } };

const toolSpecs = fc.record({
  class: fc.constantFrom("read", "read", "ask", "never"),
  isPinned: fc.boolean(),
  isScoped: fc.boolean(),
  role: fc.constantFrom("anyone", "anyone", "staff", "nobody"),
  rule: fc.constantFrom("none", "deny", "needs_approval"),
});
const policySpecs = fc.record({
  tools: fc.record(Object.fromEntries(NAMES.map((name) => [name, toolSpecs]))),
  by: fc.constantFrom("host", ["boss"]),
  calls: fc.integer({ min: 1, max: 12 }),
});
const requests = fc.record({
  tool: fc.constantFrom(...NAMES, ...NAMES, "toString"),
  arguments: fc.record({ n: fc.constantFrom(0, 1, 2, 3, "1"), tenant: fc.constantFrom(undefined, "t1", "t2") }),
  caller: fc.record({ tenant: fc.constantFrom("t1", "t1", undefined), roles: fc.subarray(["staff"]) }),
  approval: fc.constantFrom(undefined, undefined, true, false, "made-up"),
});

function policyOf({ tools, by, calls }) {
  const entries = Object.entries(tools);
  const documentOf = (spec) => ({
    class: spec.class,
    schema,
    pins: spec.isPinned ? { tenant: "caller.tenant" } : undefined,
    scope: spec.isScoped ? { n: { in: [1, 2, 3] } } : undefined,
  });
  return {
    version: 1,
    classes,
    approvers: { boss: { keys: [] } },
    approval: { by },
    tools: Object.fromEntries(entries.map(([name, spec]) => [name, documentOf(spec)])),
    grants: entries.flatMap(([name, spec]) =>
      spec.class === "never" ? [] : { to: spec.role === "anyone" ? "anyone" : { roles: [spec.role] }, tools: [name] },
    ),
    rules: entries.flatMap(([id, { rule }]) =>
      rule === "none" ? [] : { id, tools: [id], when: "args.n > 2", decision: rule },
    ),
    budgets: [{ id: "calls", per: "all", limit: { calls } }],
  };
}

/** Whether the request may run if the budget has room, worked out without the gate. */
function mayRun({ tools, by }, { tool, arguments: { n, tenant }, caller, approval }) {
  const spec = NAMES.includes(tool) && tools[tool];
  if (!spec || spec.class === "never" || !["anyone", ...caller.roles].includes(spec.role)) return false;
  if (spec.isPinned && (!caller.tenant || (tenant ?? caller.tenant) !== caller.tenant)) return false;
  if (typeof n !== "number" || (spec.isScoped && n === 0) || approval === "made-up") return false;
  const rule = n > 2 ? spec.rule : "none";
  if (rule === "deny") return false;
  return (spec.class === "read" && rule === "none") || (by === "host" && approval === true);
}

test("no denied or waiting request reaches a handler", async () => {
  const counts = { allow: 0, deny: 0, needs_approval: 0 };
  const property = fc.asyncProperty(
    policySpecs,
    fc.array(requests, { minLength: 30, maxLength: 40 }),
    async (spec, sent) => {
      const gate = await createGate({ policy: policyOf(spec), state: "memory" });
      const ran = [];
      const record = (args, { run }) => ran.push([Number(run), args]);
      const dispatch = gate.guard({ a: record, b: record, c: record, toString: record });
      const done = await Promise.all(sent.map((request, index) => dispatch({ ...request, run: String(index) })));
      for (const { decision } of done) counts[decision]++;
      expect(ran).toEqual(
        done.flatMap(({ decision, arguments: args }, index) => (decision === "allow" ? [[index, args]] : [])),
      );
      const expected = sent.flatMap((request, index) => (mayRun(spec, request) ? index : []));
      expect(ran.map(([index]) => index)).toEqual(expected.slice(0, spec.calls));
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 150 });
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(100);
});

test("1,000 interleaved callers see only their own pins, tools and results", async () => {
  const pinned = { schema: { type: "object", properties: { tenant: {} } }, pins: { tenant: "caller.tenant" } };
  const tenants = Array.from({ length: 1000 }, (_, index) => `t${index}`);
  const gate = await createGate({
    policy: {
      version: 1,
      classes: { read: { decision: "allow" }, write: { decision: "allow" } },
      tools: {
        look: { class: "read", ...pinned, returns: ["owner"] },
        save: { class: "write", ...pinned, outcome: { tool: "look", expect: "result.saved" } },
        extra: { class: "read" },
      },
      grants: [
        { to: "anyone", tools: ["look", "save"] },
        { to: { tenants: tenants.filter((_, index) => index % 3 === 0) }, tools: ["extra"] },
      ],
    },
  });
  let turn = 0;
  const dawdle = async () => {
    for (let left = (turn++ * 7) % 5; left >= 0; left--) await setImmediate();
  };
  const dispatch = gate.guard({
    look: ({ tenant }) => dawdle().then(() => ({ owner: tenant, saved: tenant.slice(1) % 2 === 0 })),
    save: ({ tenant }, { caller }) => dawdle().then(() => [tenant, caller.tenant]),
    extra: dawdle,
  });

  await Promise.all(
    tenants.map(async (tenant, index) => {
      // Everything but the tenant is the same for all.
      const from = { id: "1", caller: { id: "agent", tenant }, run: "r" };
      const outcome = index % 2 === 0 ? "verified" : "failed";
      const saved = await dispatch({ ...from, tool: "save" });
      expect(saved).toMatchObject({ arguments: { tenant }, result: [tenant, tenant], outcome });
      expect(saved.observation.result).toEqual({ owner: tenant });
      expect(gate.tools(from.caller).length).toBe(index % 3 === 0 ? 3 : 2);
      expect((await dispatch({ ...from, tool: "extra" })).code).toBe(index % 3 === 0 ? "allowed" : "unknown_tool");
      const neighbour = { tenant: tenants.at(index - 1) };
      expect((await dispatch({ ...from, tool: "look", arguments: neighbour })).code).toBe("pinned_argument");
      expect((await gate.decide({ ...from, op: "end" })).mutations).toMatchObject([
        { execution: saved.execution, outcome },
      ]);
    }),
  );
});
