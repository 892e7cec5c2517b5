// Each stated time, on a clock that the test moves: its last millisecond, and the next.
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { withFileLock } from "../../src/audit/file-lock.ts";
import { createPermitVerifier } from "../../src/index.ts";
import { spendInMemory } from "../../src/surfaces/library/spent-permits.ts";
import { call, desk, keys } from "../library/desk.ts";
import { scratchFolder } from "../support/cli.ts";
import { gateFor, newApprover, policyWith } from "../support/gate.ts";
import { DAY, endsAt, MINUTE, SECOND, stopTheClock, withResolvers } from "./edges.ts";

const approver = newApprover();
const tools = {
  look: { class: "read", schema: true },
  browse: { class: "read", labels: ["untrusted"] },
  ask: { class: "mutation" },
  start: { class: "change", outcome: { tool: "look", arguments: {}, expect: "result.up", within: "1m" } },
};
const settings = {
  classes: { ...policyWith({}).classes, change: { decision: "allow" } },
  approvers: { ann: { keys: approver.keys } },
  approval: { by: ["ann"] },
};
const tainting = { rules: [{ id: "tainted", tools: ["look"], when: "'untrusted' in run.labels", decision: "deny" }] };
const budget = (rest) => ({ budgets: [{ id: "b", per: "caller", ...rest }] });

/** Each row's `begin` starts the time, and gives the function that says what holds later. */
describe("the gate", () => {
  const twice =
    (first, second = first) =>
    (send) =>
      send(first) && (() => send(second).code);
  const look = { tool: "look", run: "r" };
  test.each([
    [
      "an approval",
      10 * MINUTE,
      {},
      ["approved", "approval_invalid"],
      (send) => {
        const approval = approver.approve(send({ tool: "ask" }));
        return () => send({ tool: "ask", approval }).code;
      },
    ],
    ["an idle run", 30 * DAY, tainting, ["allowed", "run_closed"], twice(look)],
    ["the shared run's labels", DAY, tainting, ["rule_denied", "allowed"], twice({ tool: "browse" }, { tool: "look" })],
    [
      "a call that waits for its result",
      30 * DAY,
      {},
      [undefined, "invalid_request"],
      (send) => {
        const { execution } = send({ tool: "look" });
        return () => send({ op: "result", execution, ok: true }).code;
      },
    ],
    ["a window", MINUTE, budget({ window: "1m", limit: { calls: 1 } }), ["budget_exceeded", "allowed"], twice(look)],
    [
      "a run's time, which includes its limit",
      MINUTE + 1,
      budget({ per: "run", limit: { time: "1m" } }),
      ["allowed", "budget_exceeded"],
      twice(look),
    ],
    [
      "a failed action",
      30 * DAY,
      budget({ limit: { retries: 0 } }),
      ["budget_exceeded", "allowed"],
      (send) => {
        send({ op: "result", execution: send({ tool: "look" }).execution, ok: false });
        return () => send({ tool: "look" }).code;
      },
    ],
    [
      "a late look at an outcome",
      MINUTE + DAY,
      {},
      ["verified", undefined],
      (send) => {
        const report = ({ execution }) => send({ op: "result", run: "r", execution, ok: true, result: { up: true } });
        report(send({ tool: "start", run: "r" }));
        return () => report(send(look)).outcome;
      },
    ],
  ])("%s: %i ms", (_, limit, more, expected, begin) => {
    const seen = [limit - 1, limit].map((time) => {
      const { send, advance } = gateFor(policyWith(tools, { ...settings, ...more }));
      const later = begin(send);
      advance(`${time}ms`);
      return later();
    });
    expect(seen).toEqual(expected);
  });
});

describe("the library", () => {
  test("a handler gets 60 seconds", async () => {
    stopTheClock();
    const { promise: started, resolve } = withResolvers();
    const dispatch = (await desk()).gate.guard({ note: () => new Promise(() => resolve()) });
    const dispatched = dispatch(call("note"));
    await started;
    expect(await endsAt(MINUTE, dispatched)).toBe(true);
    expect((await dispatched).withheld).toContain("did not answer within 1m");
  });

  test("a permit is good for 60 seconds", async () => {
    stopTheClock();
    const signKey = join(scratchFolder({ "permit.pem": keys.ana.privateKey }), "permit.pem");
    const verify = createPermitVerifier({ publicKey: keys.ana.publicKey });
    const { gate } = await desk({}, { signKey });
    const [first, second] = [await gate.decide(call("note")), await gate.decide(call("note"))];
    vi.advanceTimersByTime(MINUTE - 1);
    expect((await verify(first.permit, call("note"))).ok).toBe(true);
    vi.advanceTimersByTime(1);
    expect((await verify(second.permit, call("note"))).code).toBe("permit_expired");
  });

  test("a verifier holds a million spent permits, and takes more once they expire", () => {
    stopTheClock();
    const spend = spendInMemory();
    const expires = Date.now() + MINUTE;
    let taken = 0;
    while (taken < 1_000_000 && spend(taken, expires)) taken++;
    expect(taken).toBe(1_000_000);
    expect(() => spend("more", expires)).toThrow("are spent already");
    vi.advanceTimersByTime(MINUTE);
    expect(spend("more", expires + MINUTE)).toBe(true);
  });
});

test("a frozen writer keeps its turn at the audit file for 4 seconds, and others wait for 5", () => {
  stopTheClock();
  const file = join(scratchFolder(), "audit.ndjson");
  const claim = join(`${file}.lock`, "1-a@elsewhere");
  mkdirSync(`${file}.lock`);
  writeFileSync(claim, "");
  const frozenFor = (time) => utimesSync(claim, new Date(), new Date(Date.now() - time));
  const waited = (...times) => times.reduce((spy, time) => spy.mockReturnValueOnce(time), vi.spyOn(performance, "now"));
  frozenFor(4 * SECOND - 1);
  const clock = waited(0, 5 * SECOND, 5 * SECOND + 1);
  expect(() => withFileLock(file, () => "written")).toThrow("another process holds its lock");
  expect(clock).toHaveBeenCalledTimes(3);
  frozenFor(4 * SECOND + 2);
  expect(withFileLock(file, () => "written")).toBe("written");
});
