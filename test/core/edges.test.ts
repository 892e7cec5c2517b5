// Each of these fails for a small change to the core that the other tests let through. See stress/mutation.
import { describe, expect, test } from "vitest";
import { absence } from "../../src/core/access.ts";
import { needsHost } from "../../src/core/reply.ts";
import { callerKey } from "../../src/core/request.ts";
import { CLOSED_RUNS_PER_CALLER, OPEN_RUNS_PER_CALLER } from "../../src/core/run.ts";
import { allOf } from "../../src/core/scopes/combine.ts";
import { Gate } from "../../src/gate/gate.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { gateFor, newApprover, policyWith } from "../support/gate.ts";

const open = { class: "read", schema: true };
const call = (tool, args = {}, rest = {}) => ({ tool, arguments: args, run: "r", ...rest });
const codes = (send, requests) => requests.map((request) => send(request).code).join(" ");

describe("approvals", () => {
  const [ana, fay] = [newApprover(), newApprover()];
  const approvers = { ana: { keys: ana.keys }, fay: { keys: fay.keys } };
  const asking = (id, when, approval?) => ({ id, tools: ["pay"], when, decision: "needs_approval", approval });
  const gateWith = (tool, rest) =>
    gateFor(policyWith({ pay: tool, read: { ...open, labels: ["x"] } }, { approvers, ...rest }));
  const pay = (approval?, rest?) => call("pay", { to: "a" }, { approval, ...rest });

  test("one who meets one requirement does not count towards another", () => {
    const { send } = gateWith(open, { approval: { by: ["ana"] }, rules: [asking("r", "true", { by: ["fay"] })] });
    const asked = send(pay());
    const [first, second] = [ana.approve(asked), fay.approve(asked)];
    expect(codes(send, [pay(first), pay(second), pay([first, second])])).toBe(
      "approval_required approval_required approved",
    );
  });

  test("a rule's approver cannot answer for a concern that nobody may approve", () => {
    const rules = [asking("r", "true", { by: ["fay"] })];
    const codeFor = (tool) => {
      const { send } = gateWith(tool, { rules });
      return send(pay(fay.approve(send(pay())))).code;
    };
    expect([open, { ...open, class: "mutation" }].map(codeFor)).toEqual(["approved", "approval_required"]);
  });

  test("the host's prompt is offered only where the policy asks for it", () => {
    const mutation = { ...open, class: "mutation" };
    const asks = (by, rules = []) => needsHost(gateWith(mutation, { approval: { by }, rules }).send(pay()));
    expect([asks("host"), asks(["ana"]), asks(["ana"], [asking("r", "true", { by: "host" })])]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test("a rule that fires after the action was opened adds its approver", () => {
    const rules = [asking("r", "'x' in run.labels", { by: ["fay"] })];
    const { send } = gateWith({ ...open, class: "mutation" }, { approval: { by: ["ana"] }, rules });
    const asked = send(pay());
    send(call("read"));
    const tokens = [ana.approve(asked), fay.approve(asked)];
    expect(codes(send, [pay(tokens[0]), pay(tokens)])).toBe("approval_required approved");
  });

  test("a token is for the claims that it was asked with, though the tool has no secret", () => {
    const { send } = gateWith({ ...open, class: "mutation" }, { approval: { by: ["ana"] } });
    const token = ana.approve(send(pay(undefined, { caller: { claims: { level: 1 } } })));
    const withLevel = (level) => pay(token, { caller: { claims: { level } } });
    expect(codes(send, [withLevel(2), withLevel(1)])).toBe("approval_invalid approved");
  });

  test("a rejection holds after the value has gained an origin", () => {
    const scope = { to: { from: ["user"], else: "needs_approval" } };
    const { send } = gateWith({ ...open, scope }, { approval: { by: ["ana"] } });
    send(pay(ana.reject(send(pay()))));
    send({ op: "user", text: "a", run: "r" });
    expect(send(pay()).code).toBe("approval_rejected");
  });

  test("a rejection in the store is not followed by an approval, and nobody signs twice", async () => {
    const { send, gate } = gateWith({ ...open, class: "mutation" }, { approval: { by: ["ana", "fay"], quorum: 2 } });
    const asked = send(pay());
    const answers = [];
    for (const sign of [ana.approve, ana.approve, ana.reject, fay.approve]) {
      answers.push(Object.keys(await gate.submit(asked.approval, sign(asked))));
    }
    expect(answers.join(" ")).toBe("approver refused approver refused");
    expect(send(pay()).code).toBe("approval_rejected");
  });

  const signedBy = (tool = {}) => gateWith({ ...open, class: "mutation", ...tool }, { approval: { by: ["ana"] } });

  test("a token is for the secret that it was asked with, though the caller has no claims", () => {
    const { send } = signedBy({ secret: ["to"] });
    const approval = ana.approve(send(pay()));
    expect(codes(send, [call("pay", { to: "b" }, { approval }), pay(approval)])).toBe("approval_invalid approved");
  });

  test("a token that is altered, or signed with a verdict that does not exist, approves nothing", () => {
    const { send } = signedBy();
    const asked = send(pay());
    const token = ana.approve(asked);
    const body = JSON.parse(Buffer.from(token.slice(7), "base64url").toString());
    const wrap = (value) => `remit1.${Buffer.from(JSON.stringify(value)).toString("base64url")}`;
    const changes = [{ signature: `${body.signature}=` }, { signature: 1 }, { key: "x" }, { key: 1 }];
    const altered = [`${token}=`, token.replace("1", "2"), ...changes.map((change) => wrap({ ...body, ...change }))];
    for (const bad of [...altered, ana.answer(asked, "maybe")]) expect(send(pay(bad)).code).toBe("approval_invalid");
    expect(send(pay(token)).code).toBe("approved");
  });

  test("nothing is approved or stored while the keys cannot be read, or under another policy", async () => {
    const { send, gate, store } = signedBy();
    const asked = send(pay());
    const token = ana.approve(asked);
    const unsure = new Gate({ ...gate.policy, approversNow: () => undefined }, store);
    expect(unsure.answer(requestFromValue(pay(token))).code).toBe("state_unavailable");
    for (const other of [unsure, new Gate(signedBy({ cost: 1 }).gate.policy, store)]) {
      expect(await other.submit(asked.approval, token)).toHaveProperty("refused");
    }
  });

  test("a rejection cannot be evicted, and holds once its rule has stopped firing beside another rule", async () => {
    const rules = [asking("r", "!('x' in run.labels)"), { id: "other", when: "false", decision: "deny" }];
    const { send, store } = gateWith(open, { approval: { by: ["ana"] }, rules });
    send(pay(ana.reject(send(pay()))));
    send(call("read"));
    expect([send(pay()).code, (await store.scan("answered")).length]).toEqual(["approval_rejected", 1]);
  });

  test("a token's note is text of at most 1,000 characters", () => {
    const { send } = gateWith({ ...open, class: "mutation" }, { approval: { by: ["ana"] } });
    const asked = send(pay());
    const rejections = [7, "n".repeat(1001), "n".repeat(1000)].map((note) => pay(ana.reject(asked, note)));
    expect(codes(send, rejections)).toBe("approval_invalid approval_invalid approval_rejected");
  });
});

describe("arguments", () => {
  const sendTo = (tool) => gateFor(policyWith({ tool: { ...open, ...tool } })).send;

  test("every pin is checked, not only the first", () => {
    const send = sendTo({ pins: { a: "caller.id", b: "caller.id" } });
    const requests = [{ a: "x" }, { b: "x" }, {}].map((args) => call("tool", args, { caller: { id: "me" } }));
    expect(codes(send, requests)).toBe("pinned_argument pinned_argument allowed");
  });

  test("a lookalike is found in any element of a list, at any depth, and in any script", () => {
    const send = sendTo({ scope: { "a.b.key": { in: [1] } } });
    const good = { b: { key: 1 } };
    const others = [{ b: { key: 1, KEY: 2 } }, { ...good, "b.key": 2 }, { b: { key: 1, "\u212aey": 2 } }];
    for (const other of others) expect(send(call("tool", { a: [good, other] })).code).toBe("invalid_arguments");
    expect(send(call("tool", { a: { b: { key: 1, kez: 2 } } })).code).toBe("allowed");
  });

  test("so is one for a name that is not ASCII", () => {
    const send = sendTo({ scope: { ſet: { in: [1] } } });
    expect(send(call("tool", { ſet: 1, set: 2 })).code).toBe("invalid_arguments");
  });

  test("an empty list is out of scope", () => {
    expect(sendTo({ scope: { to: { in: [1] } } })(call("tool", { to: [] })).code).toBe("out_of_scope");
  });

  test("a tool of a class that is never one is absent, even with a grant", () => {
    const tool = { decision: "never", classReason: "never", audience: () => [{ conditions: [] }], needs: [] };
    expect(absence(tool, {})).toContain("never");
  });

  test("an evaluator's message is kept back where it could quote a secret", () => {
    const reasonWith = (rest) => sendTo({ cost: "args.n", ...rest })(call("tool", { n: "x" })).reason;
    expect(reasonWith({})).toContain("evaluated:");
    expect(reasonWith({ secret: ["pin"] })).not.toContain("evaluated:");
  });

  test("a secret inside a list is hidden", () => {
    const send = sendTo({ class: "mutation", secret: ["cards.number"] });
    const { approval } = send(call("tool", { cards: [{ number: "4242", name: "a" }] }));
    expect(approval.arguments).toEqual({ cards: [{ number: "[secret]", name: "a" }] });
  });

  test("a denial is not lost behind misses that only ask", () => {
    const asks = { shell: { allow: ["ls"], deny: ["rm"] }, else: "needs_approval" };
    const many = [...Array(8).fill("pwd"), "rm"];
    expect(sendTo({ scope: { line: asks } })(call("tool", { line: many })).code).toBe("out_of_scope");
    expect(sendTo({ scope: { line: { ...asks, in: ["ls"] } } })(call("tool", { line: "rm" })).code).toBe(
      "out_of_scope",
    );
    const checks = [() => ({ why: "asks" }), () => ({ why: "denies", verdict: "deny" })];
    expect(allOf(checks)("", {}, "needs_approval").verdict).toBe("deny");
  });

  test("a scope with no check holds for nothing", () => {
    expect(allOf([])("", {}, "deny")).toEqual({ why: "has an empty scope" });
  });

  test("a negative cost is a denial with a code", () => {
    expect(sendTo({ cost: "args.n" })(call("tool", { n: -1 }))).toMatchObject({ decision: "deny", code: "rule_error" });
  });
});

describe("budgets", () => {
  const under = (...budgets) =>
    gateFor(policyWith({ look: { class: "read" } }, { budgets: budgets.map((b, i) => ({ id: `b${i}`, ...b })) }));
  const look = (run, id, tenant) => call("look", {}, { run, caller: { id, tenant } });

  test.each([
    ["run", "allowed allowed allowed allowed"],
    ["caller", "allowed budget_exceeded allowed allowed"],
    ["tenant", "allowed budget_exceeded budget_exceeded allowed"],
    ["all", "allowed budget_exceeded budget_exceeded budget_exceeded"],
  ])("one that is per %s is shared by just those", (per, expected) => {
    const requests = [look("1", "a", "t"), look("2", "a", "t"), look("1", "b", "t"), look("1", "a", "u")];
    expect(codes(under({ per, limit: { calls: 1 } }).send, requests)).toBe(expected);
  });

  test("retries are counted beside a budget that does not limit them", () => {
    const { send } = under({ per: "run", limit: { retries: 0 } }, { per: "run", limit: { calls: 9 } });
    expect(codes(send, Array(2).fill(call("look", { a: 1 })))).toBe("invalid_arguments budget_exceeded");
  });

  test.each([
    [{ turns: 1 }, { op: "turn" }, "allowed budget_exceeded"],
    [{ retries: 1 }, call("look", { a: 1 }), "invalid_arguments invalid_arguments budget_exceeded"],
  ])("%j frees up with its window, and no more", (limit, request, expected) => {
    const { send, advance } = under({ per: "all", window: "1h", limit: { ...limit, calls: 9 } });
    for (let hour = 0; hour < 2; hour++) {
      expect(codes(send, expected.split(" ").fill(request))).toBe(expected);
      advance("30m");
      send(call("look"));
      advance("30m");
    }
  });

  test("a condition sees how many calls the run has made", () => {
    const rules = [{ id: "r", when: "run.calls >= 1", decision: "deny" }];
    const { send } = gateFor(policyWith({ look: open }, { rules }));
    expect(codes(send, [call("look"), call("look")])).toBe("allowed rule_denied");
  });
});

describe("runs", () => {
  const rules = [{ id: "r", tools: ["look"], when: "'x' in run.labels", decision: "deny" }];
  const tainting = () => gateFor(policyWith({ look: open, read: { ...open, labels: ["x"] } }, { rules }));
  const look = (run) => ({ tool: "look", run });
  const end = (run) => ({ op: "end", run });

  test("closing idle runs sheds no label, and reopens no run", () => {
    const { send, advance } = tainting();
    codes(send, [{ tool: "read", run: "idle" }, { tool: "read", run: "busy" }, look("clean")]);
    advance("29d");
    codes(send, [look("busy"), look("clean"), { tool: "read" }]);
    advance("23h");
    send({ tool: "read" });
    advance("1h");
    expect(codes(send, [look("idle"), look("new"), look("idle"), look("busy"), look("clean"), look()])).toBe(
      "run_closed allowed run_closed rule_denied allowed rule_denied",
    );
  });

  // The first three digits of their hashes are the same.
  test("two closed runs that share a shard both stay closed", () => {
    const names = ["r13", "r37"];
    for (const close of [(gate) => codes(gate.send, names.map(end)), (gate) => gate.advance("30d")]) {
      const gate = tainting();
      codes(gate.send, names.map(look));
      close(gate);
      expect(codes(gate.send, ["new", ...names].map(look))).toBe("allowed run_closed run_closed");
    }
  });

  /** A gate whose caller has had this many runs already. */
  function having(census) {
    const gate = tainting();
    const value = { open: 0, closed: 0, nextIdle: Infinity, ...census };
    const entry = { kind: "runs", owner: callerKey({}), key: "", value, expires: Infinity, weight: 1 };
    gate.store.transact((transaction) => transaction.apply({ type: "put", ...entry }));
    return gate.send;
  }

  test("ending a run makes room under the cap on open runs, but not under the cap on all", () => {
    const requests = [look("a"), look("b"), end("a"), look("b"), look("c")];
    expect(codes(having({ open: OPEN_RUNS_PER_CALLER - 1 }), requests)).toBe(
      "allowed state_unavailable  allowed state_unavailable",
    );
    expect(codes(having({ closed: CLOSED_RUNS_PER_CALLER - 1 }), requests)).toBe(
      "allowed state_unavailable  state_unavailable state_unavailable",
    );
  });
});
