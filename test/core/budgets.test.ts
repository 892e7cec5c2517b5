import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gateFor, policyWith } from "../support/gate.ts";

const schema = { type: "object", properties: { amount: { type: "number" } } };
const tools = {
  look: { class: "read", schema },
  pay: { class: "read", schema, cost: "args.amount" },
  browse: { class: "read", labels: ["untrusted"] },
};
const under = (...budgets) =>
  gateFor(policyWith(tools, { budgets: budgets.map((b, i) => ({ id: `b${i}`, per: "run", ...b })) }));
const look = { tool: "look", run: "r" };
const pay = (amount) => ({ tool: "pay", arguments: { amount }, run: "r" });
const codes = (send, requests) => requests.map((request) => send(request).code).join(" ");

test("a refusal names the limit and the time at which it frees up", () => {
  const { send, advance } = under({ window: "1h", limit: { cost: 10 } });
  send(pay(4));
  advance("10m");
  send(pay(6));
  expect(send(pay(4)).reason).toMatch(/limit on cost is 10 per run in 1h.*in 50m, at 2030-01-01T01:00:00/);
  expect(send(pay(5)).reason).toContain("in 1h, at 2030-01-01T01:10:00");
  expect(send(pay(11)).reason).toContain("Waiting will not make room");
  advance("49m59s999ms");
  expect(send(pay(4)).code).toBe("budget_exceeded");
  advance("1ms");
  expect(send(pay(4)).code).toBe("allowed");
});

test("costs add up as decimals, at any size", () => {
  const cents = under({ limit: { cost: 1 } });
  for (let count = 0; count < 100; count++) expect(cents.send(pay(0.01)).code).toBe("allowed");
  expect(cents.send(pay(1e-30)).code).toBe("budget_exceeded");
  expect(codes(under({ limit: { cost: 1e20 } }).send, [pay(1e20), pay(1), pay(0)])).toBe(
    "allowed budget_exceeded allowed",
  );
});

test("a crowded window never allows too much, and frees up at most 1/256 of it late", () => {
  const gaps = fc.array(fc.nat(400), { minLength: 1500, maxLength: 1500 });
  const run = (pauses) => {
    const { send, advance } = under({ window: "51200ms", limit: { calls: 200 } });
    const allowed = [];
    let now = 0;
    for (const pause of pauses) {
      advance(`${pause}ms`);
      now += pause;
      const within = (span) => allowed.filter((time) => time + span > now).length;
      if (send(look).decision === "deny") expect(within(51_400)).toBeGreaterThanOrEqual(200);
      else expect([within(51_200) < 200, allowed.push(now) > 0]).toEqual([true, true]);
    }
    expect(allowed.length).toBeLessThan(pauses.length);
  };
  fc.assert(fc.property(gaps, run), { seed: 1, numRuns: 3 });
});

test("a window is exact up to 128 uses, through bursts and long pauses, and says when it frees up", () => {
  const pause = fc.oneof({ arbitrary: fc.nat(20), weight: 30 }, { arbitrary: fc.nat(1500), weight: 1 });
  const run = (pauses) => {
    const { send, advance } = under({ window: "1s", limit: { calls: 40 } });
    let live = [];
    let now = 0;
    for (const pause of pauses) {
      advance(`${pause}ms`);
      now += pause;
      live = live.filter((time) => time + 1000 > now);
      const { reason } = send(look);
      if (live.length < 40) expect([reason, live.push(now) > 0]).toEqual(["Allowed.", true]);
      else expect(reason).toContain(new Date(Date.UTC(2030, 0) + live[0] + 1000).toISOString());
    }
  };
  fc.assert(fc.property(fc.array(pause, { minLength: 400, maxLength: 400 }), run), { seed: 1, numRuns: 20 });
});

test("a burst keeps a counter small, and frees exactly what it used", () => {
  const { send, advance, store } = under({ per: "all", window: "1h", limit: { cost: 2000 } });
  for (let call = 0; call < 1000; call++) {
    send(pay(1 + (call % 2)));
    advance("1ms");
  }
  const [counter, earlier] = ["rolling b0", "earlier rolling b0"].map((key) => store.get("counter", "all", key));
  expect([counter.slots.length <= 8, counter.slots.length + earlier.length]).toEqual([true, 128]);
  advance("30m");
  expect(codes(send, [pay(501), pay(500), pay(1)])).toBe("budget_exceeded allowed budget_exceeded");
  advance("30m");
  expect(codes(send, [pay(1501), pay(1500), pay(1)])).toBe("budget_exceeded allowed budget_exceeded");
});

test("uses still count when the entry of their slots is gone early", () => {
  const { send, advance, store } = under({ per: "all", window: "1h", limit: { calls: 30 } });
  const spend = (count) => Array.from({ length: count }, () => advance("1ms") ?? send(look).code);
  spend(12);
  store.transact((t) => t.apply({ type: "delete", kind: "counter", owner: "all", key: "earlier rolling b0" }));
  expect(spend(19)).toEqual([...Array(18).fill("allowed"), "budget_exceeded"]);
  advance("1h");
  expect(spend(31)).toEqual([...Array(30).fill("allowed"), "budget_exceeded"]);
});

test("callers are told apart by tenant and id together", () => {
  const callers = [{ tenant: "a", id: "bc" }, { tenant: "ab", id: "c" }, { id: "bc" }, {}, { roles: ["x"] }];
  const requests = callers.map((caller) => ({ ...look, caller }));
  expect(codes(under({ per: "caller", limit: { calls: 1 } }).send, requests)).toBe(
    "allowed allowed allowed allowed budget_exceeded",
  );
});

test("model spend counts in general budgets only, even past the limit", () => {
  const { send } = under({ limit: { cost: 1 } }, { tools: ["pay"], limit: { cost: 0.5 } });
  const turn = (cost) => ({ op: "turn", cost, run: "r" });
  expect(codes(send, [turn(0.5), pay(0.4), turn(0.2), look, turn(-1)])).toBe(
    "allowed allowed budget_exceeded budget_exceeded invalid_request",
  );
  expect(send({ op: "end", run: "r" }).totals).toEqual({ calls: 1, turns: 1, cost: 1.1 });
});

describe("retries", () => {
  test("repeats of a denied action run out, and other actions go on", () => {
    const bad = pay("lots");
    expect(codes(under({ limit: { retries: 2 } }).send, [bad, bad, bad, bad, look, look])).toBe(
      "invalid_arguments invalid_arguments invalid_arguments budget_exceeded allowed allowed",
    );
  });

  test("so do repeats of one that was reported failed", () => {
    const { send } = under({ limit: { retries: 1 } });
    const attempt = (ok) => {
      const { code, execution } = send(look);
      if (execution) send({ op: "result", execution, ok, run: "r" });
      return code;
    };
    expect([true, true, false, false, false].map(attempt).join(" ")).toBe(
      "allowed allowed allowed allowed budget_exceeded",
    );
  });

  test("a hidden tool meets the same budgets as one that never existed", () => {
    const budgets = [{ id: "b", per: "run", tools: ["look"], limit: { retries: 0 } }];
    expect(codes(gateFor(policyWith(tools, { budgets, grants: [] })).send, [look, look])).toBe(
      "unknown_tool unknown_tool",
    );
  });
});

describe("runs", () => {
  const rules = [{ id: "tainted", tools: ["look"], when: "'untrusted' in run.labels", decision: "deny" }];
  const tainting = () => gateFor(policyWith(tools, { rules }));

  test("one caller cannot end or taint another's run of the same name", () => {
    const other = { caller: { id: "other" }, run: "r" };
    const { send } = tainting();
    send({ tool: "browse", ...other });
    send({ op: "end", ...other });
    expect(codes(send, [look, { ...look, ...other }, { op: "turn", ...other }])).toBe("allowed run_closed run_closed");
  });

  test("the shared run keeps its labels through end, and starts afresh after an idle day", () => {
    const { send, advance } = tainting();
    send({ tool: "browse" });
    send({ op: "end" });
    for (const pause of ["23h", "23h"]) {
      advance(pause);
      expect(send({ tool: "look" }).code).toBe("rule_denied");
    }
    advance("24h");
    expect(send({ tool: "look" }).code).toBe("allowed");
  });

  test("without budgets or flow, end still gives totals, and closes nothing", () => {
    const { send } = gateFor(policyWith({ look: tools.look, pay: tools.pay }));
    for (const request of [look, pay(0.1), pay(-1), { op: "turn", cost: 0.2, run: "r" }]) send(request);
    expect(send({ op: "end", run: "r" }).totals).toEqual({ calls: 2, turns: 1, cost: 0.3 });
    expect(send(look).code).toBe("allowed");
  });
});
