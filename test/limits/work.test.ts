// The limits on the work that one call may cause, and on what a store keeps of runs.
import { Script } from "node:vm";
import { afterEach, expect, test, vi } from "vitest";
import { callerKey } from "../../src/core/request.ts";
import { Steps } from "../../src/core/shell/limits.ts";
import { Gate } from "../../src/gate/gate.ts";
import { requestFromLine } from "../../src/wire/request.ts";
import { judgeWith } from "../shell/judge.ts";
import { fresh, open, put, SQL_KINDS } from "../store/states.ts";
import { gateFor, load, policyWith } from "../support/gate.ts";
import { list, overCap, stopTheClock, text } from "./edges.ts";

afterEach(() => vi.restoreAllMocks());

const taking = (value, more = {}) => ({ class: "read", schema: { properties: { value } }, ...more });
const call = (value) => ({ tool: "t", arguments: { value }, run: "r" });

/** V8's timer cannot be moved. In its place, each piece of timed work takes this long on the stopped clock. */
function timedWorkTakes(time) {
  vi.spyOn(Script.prototype, "runInContext").mockImplementation(({ work }, { timeout }) => {
    vi.advanceTimersByTime(Math.min(time, timeout));
    if (time > timeout) throw Object.assign(new Error(), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
    return work();
  });
}

const loop = { id: "loop", when: "args.value.exists(each, each > 0)", decision: "deny" };

test.each([
  [
    "two matches of a pattern",
    250,
    { items: { pattern: "^(?=(a+)+$)" } },
    [],
    [text(99), text(99)],
    "invalid_arguments",
  ],
  ["a condition's loop", 500, {}, [loop], Array(5000).fill(0), "rule_error"],
])("500 ms: %s of %i", (_, time, schema, rules, value, refusal) => {
  stopTheClock();
  const { send } = gateFor(policyWith({ t: taking(schema) }, { rules }));
  const codes = [time, time + 1, time].map((each) => {
    timedWorkTakes(each);
    return send(call(value)).code;
  });
  expect(codes).toEqual(["allowed", refusal, "allowed"]);
});

test("a shell line: 20,000 steps", () => {
  const judge = judgeWith({ allow: ["echo"] }, {});
  const replyTo = (commands) => judge("echo a;".repeat(commands));
  const spend = vi.spyOn(Steps.prototype, "spend");
  const [one, two] = [1, 2].map((commands) => {
    spend.mockClear();
    replyTo(commands);
    return spend.mock.calls.reduce((sum, [steps]) => sum + steps, 0);
  });
  spend.mockRestore();
  const most = 1 + Math.floor((20_000 - one) / (two - one));
  expect(replyTo(most).verdict).toBe("allow");
  expect(replyTo(most + 1).why).toContain("the limit on steps is 20000");
});

test("a schema: 400,000 references", () => {
  const value = { items: { allOf: list(8, () => ({ $ref: "#/$defs/number" })) } };
  const schema = { properties: { value }, $defs: { number: { type: "number" } } };
  const { send } = gateFor(policyWith({ t: { class: "read", schema } }));
  expect(send(call(Array(50_000).fill(0))).code).toBe("allowed");
  expect(send(call(Array(50_001).fill(0))).reason).toContain("too long to check");
});

async function senderOn(kind, document) {
  const store = await open(await fresh[kind](), { timeout: 60_000 });
  const gate = new Gate(load(document).policy, store);
  return { store, send: async (request) => gate.answer(requestFromLine(JSON.stringify(request))) };
}

test.each(["memory", ...SQL_KINDS])("a run's latest 50,000 origins, in %s", async (kind) => {
  const find = { class: "read", vouches: { found: ["[*]"] } };
  const { send } = await senderOn(kind, policyWith({ find, t: taking({}, { scope: { value: { from: ["found"] } } }) }));
  // A SQL store sweeps by chance.
  vi.spyOn(Math, "random").mockReturnValue(0);
  const values = list(kind === "memory" ? overCap(50_000) : 50_001, (index) => `v${index}`);
  for (let at = 0; at < values.length; at += 25_000) {
    const { execution } = await send({ tool: "find", run: "r" });
    await send({ op: "result", run: "r", execution, ok: true, result: values.slice(at, at + 25_000) });
  }
  const codeOf = async (age) => (await send(call(values.at(-age)))).code;
  expect([await codeOf(50_000), await codeOf(50_001)]).toEqual(["allowed", "out_of_scope"]);
});

test.each(["memory", ...SQL_KINDS])("a caller's 5 million runs, in %s", async (kind) => {
  const budgets = [{ id: "b", per: "run", limit: { calls: 9 } }];
  const { store, send } = await senderOn(kind, policyWith({ t: { class: "read" } }, { budgets }));
  const census = { open: 0, closed: 4_999_999, nextIdle: Number.MAX_SAFE_INTEGER };
  await store.transact((transaction) => transaction.apply(put("runs", callerKey({}), "", census)));
  const codeOf = async (run, caller = {}) => (await send({ tool: "t", run, caller })).code;
  expect([await codeOf("last"), await codeOf("more")]).toEqual(["allowed", "state_unavailable"]);
  expect([await codeOf("last"), await codeOf("more", { id: "other" })]).toEqual(["allowed", "allowed"]);
  await send({ op: "end", run: "last" });
  expect(await codeOf("more")).toBe("state_unavailable");
});
