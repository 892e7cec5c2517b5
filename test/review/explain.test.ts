import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";
import { edited, SUPPORT } from "./policies.ts";

const lead = { id: "dee", roles: ["lead"], surface: "panel", tenant: "acme", claims: { orders: ["o1"] } };
const refund = (args, caller = lead) => JSON.stringify({ tool: "refund_order", arguments: args, caller });
const folder = (policy = SUPPORT) => scratchFolder({ "policy.json": policy });
const explain = (cwd, args, input = "") => JSON.parse(remit(["explain", "--json", ...args], { cwd, input }).stdout);

test("shows every check with what it saw, and what would have to change", () => {
  const { decision, code, trace } = explain(folder(), [refund({ order: "o2", amount: 600 })]);
  expect([decision, code]).toEqual(["deny", "out_of_scope"]);
  expect(trace.filter(({ verdict }) => verdict === "deny")).toMatchObject([
    { check: "scope", name: "order", saw: "o2", change: expect.stringContaining("caller.claims.orders") },
    { check: "rule", name: "large", saw: { "args.amount": 600 }, change: expect.stringContaining("args.amount > 500") },
  ]);
});

test("names the two slips behind a scope that never holds: an echo, and one value for a list", () => {
  const scope = { order: { from: ["order"] }, to: { in: "caller.claims.email" } };
  const tools = { refund: { class: "read", schema: true, scope, vouches: { order: ["id"] } } };
  const grants = [{ to: "anyone", tools: ["refund"] }];
  const cwd = folder({ version: 1, classes: { read: { decision: "allow" } }, tools, grants });
  const request = { tool: "refund", arguments: { order: "o1", to: "a" }, caller: { claims: { email: "a" } } };
  const { stdout } = remit(["explain", JSON.stringify(request)], { cwd });
  expect(stdout).toContain("never vouches for a value that the model passed");
  expect(stdout).toContain("[brackets]");
});

test("tells a hidden tool from one that does not exist", () => {
  const cwd = folder();
  const text = (input) => remit(["explain"], { cwd, input }).stdout;
  expect(text(refund({}, { roles: ["support"] }))).toContain("it is given to (role lead, with surface panel)");
  expect(text('{\r\n  "tool": "refund_ordr"\r\n}\r\n')).toContain('Did you mean "refund_order"?');
});

test("shows no secret, and no control character", () => {
  const cwd = folder(edited(SUPPORT, (p) => Object.assign(p.rules[0], { when: "args.card != ''" })));
  const { stdout } = remit(["explain", refund({ order: "\u001b[2J", amount: 5, card: "4242" })], { cwd });
  expect(stdout).toContain('{"args.card":"[secret]"}');
  expect(stdout).not.toContain("4242");
  expect(stdout).not.toContain("\u001b");
});

test("reads the state and spends nothing", () => {
  const cwd = folder(edited(SUPPORT, (p) => Object.assign(p.budgets[1].limit, { calls: 1 })));
  const call = JSON.stringify({ tool: "read_ticket", caller: lead, run: "r" });
  const state = ["--state", "s.db"];
  expect(explain(cwd, [call, ...state]).decision).toBe("allow");
  expect(readdirSync(cwd)).toEqual(["policy.json"]);
  remit(["decide", ...state], { cwd, input: '{"tool":"none"}' });
  expect(explain(cwd, [call, ...state]).decision).toBe("allow");
  expect(JSON.parse(remit(["decide", ...state], { cwd, input: call }).stdout).decision).toBe("allow");
  expect(explain(cwd, [call, ...state])).toMatchObject({ code: "budget_exceeded", rule: "reads" });
  expect(
    remit(["audit", "--json", ...state], { cwd })
      .stdout.trim()
      .split("\n"),
  ).toHaveLength(2);
});

test("explains a logged decision by its number, its execution or its line", () => {
  const cwd = folder();
  const input = [refund({ order: "o1", amount: 600 }), JSON.stringify({ tool: "read_ticket", caller: lead })].join(
    "\n",
  );
  const replies = remit(["decide", "--state", "memory", "--audit", "log"], { cwd, input }).stdout.trim().split("\n");
  const denied = {
    code: "rule_denied",
    samePolicy: true,
    trace: [{ check: "rule", terms: "denies when args.amount > 500" }],
  };
  expect(explain(cwd, ["1", "--audit", "log"])).toMatchObject(denied);
  expect(explain(cwd, [JSON.parse(replies[1]).execution, "--audit", "log"])).toMatchObject({
    tool: "read_ticket",
    decision: "allow",
  });
  const [line] = remit(["audit", "log", "--json"], { cwd }).stdout.split("\n");
  expect(explain(cwd, [], line)).toMatchObject(denied);
  expect(remit(["explain", "9", "--audit", "log"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no decision"),
  });
});
