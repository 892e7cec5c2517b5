import fc from "fast-check";
import { expect, test } from "vitest";
import { Gate } from "../../src/gate/gate.ts";
import { MemoryStore } from "../../src/store/memory/store.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { gateFor, load } from "../support/gate.ts";
import * as any from "./generators.ts";
import { hasTool, referenceDecision, strictness } from "./reference.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 20270102, numRuns: 300 });
const replies = (policy, requests) => requests.map(gateFor(policy).send);
/** Each request on empty state, so that only the policy differs between two runs. */
function verdictsAlone(document, requests) {
  const { policy } = load(document);
  return requests.map((request) => new Gate(policy, new MemoryStore()).answer(requestFromValue(request)).decision);
}

test("the gate agrees with the reference evaluator", () => {
  const seen = new Set();
  holds(any.policy, any.requests, (policy, requests) => {
    const allowed = [];
    for (const [index, reply] of replies(policy, requests).entries()) {
      const expected = referenceDecision(policy, allowed, requests[index]);
      expect({ decision: reply.decision, arguments: reply.arguments }).toEqual(expected);
      if (reply.decision === "allow") allowed.push(requests[index]);
      seen.add(reply.code);
    }
  });
  expect([...seen].sort().join(" ")).toBe(
    "allowed approval_required approved budget_exceeded invalid_arguments out_of_scope pinned_argument rule_denied rule_error unknown_tool",
  );
});

test("1. nothing is allowed by silence", () =>
  holds(any.policy, any.requests, (policy, requests) => {
    const emptied = (change) => ({ ...policy, grants: policy.grants.map((grant) => ({ ...grant, ...change })) });
    for (const silent of [{ ...policy, grants: undefined }, emptied({ tools: [] }), emptied({ to: { roles: [] } })]) {
      expect(new Set(replies(silent, requests).map(({ code }) => code))).toEqual(new Set(["unknown_tool"]));
    }
  }));

test("2. the order of the file changes no reply", () => {
  const reversed = (value) => {
    if (Array.isArray(value)) return value.map(reversed).reverse();
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value)
        .map(([key, item]) => [key, reversed(item)])
        .reverse(),
    );
  };
  const verdicts = (policy, requests) =>
    replies(policy, requests).map(({ decision, code, rule }) => [decision, code, rule]);
  holds(any.policy, any.requests, (policy, requests) => {
    expect(verdicts(reversed(policy), requests)).toEqual(verdicts(policy, requests));
  });
});

test("2. adding a rule, scope or budget never loosens", () =>
  holds(any.policy, any.requests, any.rule, any.scope, any.budget, (policy, requests, rule, scope, budget) => {
    const before = verdictsAlone(policy, requests);
    const { a } = policy.tools;
    for (const addition of [
      { rules: [...policy.rules, { id: "added", ...rule }] },
      { budgets: [...policy.budgets, { id: "added", ...budget }] },
      { tools: { ...policy.tools, a: { ...a, scope: { ...a.scope, amount: scope } } } },
    ]) {
      for (const [index, verdict] of verdictsAlone({ ...policy, ...addition }, requests).entries()) {
        expect(strictness(verdict)).toBeGreaterThanOrEqual(strictness(before[index]));
      }
    }
  }));

test("2. an approval lifts needs_approval, and never deny", () =>
  holds(any.policy, any.requests, (policy, requests) => {
    const withApproval = (approval) =>
      verdictsAlone(
        policy,
        requests.map((request) => ({ ...request, approval })),
      );
    expect(withApproval(true)).toEqual(withApproval(false).map((verdict) => (verdict === "deny" ? "deny" : "allow")));
  }));

test("3. a condition that fails denies", () =>
  holds(any.policy, any.requests, (policy, requests) => {
    const broken = { id: "broken", when: "caller.claims.missing > 1", decision: "needs_approval" };
    for (const reply of replies({ ...policy, rules: [broken] }, requests)) expect(reply.decision).toBe("deny");
  }));

test("3. a log that fails denies, and spends nothing", () =>
  holds(any.policy, any.requests, (document, requests) => {
    let isFull = true;
    const append = () => {
      if (isFull) throw new Error("no space left on device");
    };
    const gate = new Gate(load(document).policy, new MemoryStore({}, { append, close() {} }));
    const codes = () => requests.map((request) => gate.answer(requestFromValue(request)).code);
    expect(new Set(codes())).toEqual(new Set(["state_unavailable"]));
    isFull = false;
    expect(codes()).toEqual(replies(document, requests).map(({ code }) => code));
  }));

test("4. a tool that a caller lacks is absent from the list, and answers as one that never existed", () =>
  holds(any.policy, any.request, (policy, request) => {
    const { send } = gateFor(policy);
    const listed = send({ op: "tools", caller: request.caller }).tools.map(({ name }) => name);
    expect(listed).toEqual(any.TOOL_NAMES.filter((name) => hasTool(policy, request.caller, name)));
    const reply = send(request);
    if (listed.includes(request.tool)) expect(reply.code).not.toBe("unknown_tool");
    else expect(reply).toEqual(send({ ...request, tool: "never_existed" }));
  }));

test("5. an allow carries what was judged, whatever becomes of the request afterwards", () =>
  holds(any.policy, any.request, (policy, request) => {
    const given = structuredClone(request);
    const read = requestFromValue(given);
    given.arguments.amount = 1e9;
    given.caller.tenant = "another";
    const { decision, arguments: args } = gateFor(policy).gate.answer(read);
    expect({ decision, arguments: args }).toEqual(referenceDecision(policy, [], request));
  }));

test("6. listing and deciding for one caller leave the shared definitions untouched", () =>
  holds(any.policy, any.requests, any.caller, (document, requests, caller) => {
    const { policy, document: shared } = load(document);
    const list = (who) => new Gate(policy, new MemoryStore()).answer(requestFromValue({ op: "tools", caller: who }));
    const snapshot = () => structuredClone([shared, list(caller), JSON.stringify([...policy.tools])]);
    const before = snapshot();
    const gate = new Gate(policy, new MemoryStore());
    for (const request of requests) {
      gate.answer(requestFromValue(request));
      for (const tool of list(request.caller).tools) {
        tool.name = "changed";
        expect(() => Object.assign(tool.inputSchema.properties, { tenant: { const: "t1" } })).toThrow(TypeError);
      }
    }
    expect(snapshot()).toEqual(before);
  }));

test("7. two fresh runs differ only in approval ids", () =>
  holds(any.policy, any.requests, (policy, requests) => {
    const signed = { ...policy, approvers: { ana: { keys: [] } }, approval: { by: ["ana"] } };
    const run = () => JSON.stringify(replies(signed, requests)).replace(/"id":"[0-9a-f]{16}-/g, "");
    expect(run()).toBe(run());
  }));
