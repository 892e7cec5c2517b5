import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/core/json.ts";
import { Gate } from "../../src/gate/gate.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { gateFor, load, newApprover, policyWith } from "../support/gate.ts";

const [ana, ben, fay] = [newApprover(), newApprover(), newApprover()];
const approvers = {
  ana: { keys: ana.keys, groups: ["oncall"] },
  ben: { keys: ben.keys, groups: ["oncall"], tenants: ["t1"] },
  fay: { keys: fay.keys },
};
const pay = { class: "mutation", schema: true, secret: ["card.number"], target: ["to"] };
const policy = (rest = {}) => policyWith({ pay, other: pay }, { approvers, approval: { by: ["oncall"] }, ...rest });
const caller = { id: "agent", tenant: "t1", roles: ["support"], claims: { level: 1 } };
const call = { tool: "pay", arguments: { to: "x", amount: 5, card: { number: "4242" } }, caller, run: "r", cwd: "/a" };

function waiting(document = policy(), request = call) {
  const gate = gateFor(document);
  return { ...gate, asked: gate.send(request), retry: (approval?) => gate.send({ ...request, approval }) };
}

test("actions that differ in any one value wait apart, and the order of keys does not count", () => {
  const { send } = gateFor(policy({ tools: { pay: { class: "mutation", schema: true }, other: pay } }));
  const idOf = (value) => send({ tool: "pay", arguments: { value } }).approval.id;
  const values = [
    1,
    2,
    1.5,
    "1",
    "ab",
    "ba",
    null,
    true,
    false,
    [],
    [1, 2],
    [2, 1],
    {},
    { a: 1, b: 2 },
    { a: 2, b: 1 },
  ];
  expect(new Set(values.map(idOf)).size).toBe(values.length);
  expect(idOf({ b: 2, a: 1 })).toBe(idOf({ a: 1, b: 2 }));
});

test("a key has one spelling, so it cannot stand for two approvers", () => {
  const withKey = (key) => () => load(policy({ approvers: { ...approvers, fay: { keys: [key] } } }));
  for (const key of [`${ana.keys[0]}=`, ` ${ana.keys[0]}`]) expect(withKey(key)).toThrow(/key/);
});

describe("a token", () => {
  test("lets the action run once", () => {
    const { asked, retry } = waiting();
    const token = ana.approve(asked);
    expect(retry(token)).toMatchObject({ code: "approved", approvers: ["ana"], arguments: call.arguments });
    expect(retry(token).code).toBe("approval_invalid");
    expect(retry().approval.id).not.toBe(asked.approval.id);
    expect(retry(token).code).toBe("approval_invalid");
  });

  test.each([
    ["tool", { tool: "other" }],
    ["argument", { arguments: { ...call.arguments, amount: 6 } }],
    ["secret argument", { arguments: { ...call.arguments, card: { number: "4243" } } }],
    ["caller", { caller: { ...caller, id: "agent2" } }],
    ["tenant", { caller: { ...caller, tenant: "t2" } }],
    ["role", { caller: { ...caller, roles: ["admin"] } }],
    ["claim", { caller: { ...caller, claims: { level: 2 } } }],
    ["run", { run: "r2" }],
    ["folder", { cwd: "/b" }],
  ])("fits no other %s, even one that waits too", (_, change) => {
    const { asked, send, retry } = waiting();
    expect(send({ ...call, ...change }).code).toBe("approval_required");
    expect(send({ ...call, ...change, approval: ana.approve(asked) }).code).toBe("approval_invalid");
    expect(retry(ana.approve(asked)).code).toBe("approved");
  });

  test("fits the same arguments in another order", () => {
    const { asked, send } = waiting();
    const reordered = { ...call, arguments: { card: { number: "4242" }, amount: 5, to: "x" } };
    expect(send(reordered).approval).toEqual(asked.approval);
    expect(send({ ...reordered, approval: ana.approve(asked) }).code).toBe("approved");
  });

  test("fits no other process", () => {
    expect(waiting().retry(ana.approve(waiting().asked)).code).toBe("approval_invalid");
  });

  test.each(["tool", "why", "expires", "policy", "run"])("is void if the approver was shown another %s", (field) => {
    const { asked, retry } = waiting();
    expect(retry(ana.approve({ approval: { ...asked.approval, [field]: "harmless" } })).code).toBe("approval_invalid");
  });

  test("is void with any one character changed", () => {
    const { asked, retry } = waiting();
    const token = ana.approve(asked);
    for (let at = 0; at < token.length; at++) {
      const changed = token.slice(0, at) + (token[at] === "A" ? "B" : "A") + token.slice(at + 1);
      expect(retry(changed).code).toBe("approval_invalid");
    }
  });

  test("expires, and a clock set back does not revive it", () => {
    const { asked, retry, advance } = waiting();
    advance("10m");
    expect(retry(ana.approve(asked)).code).toBe("approval_invalid");
    advance("10m", -1);
    expect(retry(ana.approve(asked)).code).toBe("approval_invalid");
  });

  test("counts only from an approver who may answer", () => {
    const { asked, retry } = waiting(policy(), { ...call, caller: { ...caller, tenant: "t2" } });
    for (const signer of [ben, fay, newApprover()]) expect(retry(signer.approve(asked)).code).toBe("approval_invalid");
    expect(retry(fay.reject(asked)).code).toBe("approval_invalid");
    expect(retry(ana.approve(asked)).code).toBe("approved");
  });

  test("is refused where the host confirms, and where nothing waits", () => {
    expect(waiting(policy({ approval: { by: "host" } })).retry([true, "yes"]).code).toBe("approval_invalid");
    expect(waiting(policyWith({ pay: { ...pay, class: "read" } })).retry("yes").code).toBe("approval_invalid");
  });
});

test("an empty list, true and false approve nothing", () => {
  const { retry } = waiting();
  for (const approval of [[], true, false, [true], null]) expect(retry(approval).code).toBe("approval_required");
});

test("with no approver named, nothing can approve", () => {
  for (const approval of [undefined, { by: [] }]) {
    const { asked, retry } = waiting(policy({ approval }));
    expect(asked.reason).toContain("names none");
    expect([retry(true).code, retry(ana.approve(asked)).code]).toEqual(["approval_required", "approval_invalid"]);
  }
});

test("a quorum counts people, not signatures or keys", () => {
  const second = newApprover();
  const twoKeys = { ...approvers, ana: { ...approvers.ana, keys: [...ana.keys, ...second.keys] } };
  const { asked, retry } = waiting(policy({ approvers: twoKeys, approval: { by: ["oncall"], quorum: 2 } }));
  expect(retry([ana.approve(asked), second.approve(asked)]).approval.signed).toEqual(["ana"]);
  expect(retry([ana.approve(asked), ben.approve(asked)]).approvers).toEqual(["ana", "ben"]);
});

test("a rule's approval must be met as well as the tool's, within the shorter time", () => {
  const rules = [
    { id: "large", when: "args.amount > 1", decision: "needs_approval", approval: { by: ["fay"], ttl: "1m" } },
  ];
  const { asked, retry } = waiting(policy({ rules, approval: { by: "host" } }));
  expect(asked).toMatchObject({ rule: "large", approval: { expires: "2030-01-01T00:01:00.000Z" } });
  expect([retry(true).code, retry(fay.approve(asked)).code]).toEqual(["approval_required", "approval_required"]);
  expect(retry([true, fay.approve(asked)]).approvers).toEqual(["fay", "host"]);
});

test("a rejection reaches the model, beats an approval, and lasts until the action expires", () => {
  const { asked, retry, advance } = waiting();
  expect(retry(ben.reject(asked, "Not today.")).reason).toContain("Not today.");
  expect([retry().code, retry(ana.approve(asked)).code]).toEqual(["approval_rejected", "approval_rejected"]);
  advance("10m");
  expect(retry().code).toBe("approval_required");
});

test("a rejection holds when the reason to ask has passed", () => {
  const rules = [{ id: "early", when: "now.getMinutes() < 1", decision: "needs_approval" }];
  const { asked, retry, advance } = waiting(policy({ rules, tools: { pay: { ...pay, class: "read" }, other: pay } }));
  retry(ana.reject(asked));
  advance("2m");
  expect(retry().code).toBe("approval_rejected");
});

test("a stored approval follows the policy's keys, and no other edit", async () => {
  const { asked, gate, store } = waiting();
  await gate.submit(asked.approval, ana.approve(asked));
  const under = async (rest) =>
    (await new Gate(load(policy(rest)).policy, store).preview(requestFromValue(call))).reply;
  expect((await under({ approvers: { ...approvers, fay: { keys: [] } } })).code).toBe("approved");
  expect((await under({ approvers: { ...approvers, ana: { ...approvers.ana, keys: [] } } })).code).toBe(
    "approval_required",
  );
  expect((await under({ approval: { by: ["oncall"], ttl: "11m" } })).code).toBe("approval_required");
});

test("an approved call counts in budgets, and a budget's refusal does not spend the approval", () => {
  const budgets = [{ id: "rate", per: "all", window: "1m", limit: { calls: 1 } }];
  const { asked, retry, send, advance } = waiting(policy({ budgets }));
  const other = { ...call, tool: "other" };
  expect(send({ ...other, approval: ana.approve(send(other)) }).code).toBe("approved");
  expect(retry(ana.approve(asked)).code).toBe("budget_exceeded");
  advance("1m");
  expect(retry(ana.approve(asked)).code).toBe("approved");
});

test("a flood evicts only the flooder's unsigned actions", async () => {
  const { asked, gate, send, retry } = waiting();
  await gate.submit(asked.approval, ana.approve(asked));
  const neighbour = { ...call, caller: { id: "neighbour" } };
  const flood = (amount) => send({ ...call, arguments: { amount } }).approval.id;
  const [kept, first] = [send(neighbour).approval.id, flood(0)];
  for (let amount = 1; amount < 6000; amount++) flood(amount);
  expect(flood(0)).not.toBe(first);
  expect(send(neighbour).approval.id).toBe(kept);
  expect(retry().code).toBe("approved");
});

test("neither the approver nor the log sees a secret, and the log sees only the target", () => {
  const { asked, retry, events } = waiting();
  retry(ana.approve(asked));
  expect(asked.approval.arguments).toEqual({ to: "x", amount: 5, card: { number: "[secret]" } });
  expect(JSON.stringify(events)).not.toMatch(/"4242"|amount|level|sealed/);
  expect(events[1]).toMatchObject({
    target: { to: "x" },
    approvers: ["ana"],
    approval: asked.approval.id,
    execution: "x1",
  });
});

test("actions that differ in the least do not share a pending record", () => {
  const { send } = gateFor(
    policyWith({ pay: { class: "mutation", schema: true } }, { approvers, approval: { by: ["ana"] } }),
  );
  const check = (a, b) => {
    const [first, second] = [a, b].map((v) => send({ tool: "pay", arguments: { v } }).approval.id);
    return (first === second) === (canonicalJson(a) === canonicalJson(b));
  };
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, -0, 1, "", "a", "1", true, false, null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b", ""), tie("value")),
    ),
  }));
  fc.assert(fc.property(value, value, check), { seed: 5, numRuns: 3000 });
});
