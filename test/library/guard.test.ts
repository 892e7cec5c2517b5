import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { signApproval } from "../../src/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { call, desk, keys } from "./desk.ts";

const never = () => new Promise(() => {});
const sign = (gate, { approval }, who = "ana", answer?) =>
  gate.submit(approval, signApproval(approval, keys[who].privateKey, answer));

describe("the dispatcher", () => {
  test("a name that is not its own key is no tool, and spends nothing", async () => {
    const { gate, standings } = await desk();
    const note = vi.fn();
    const handlers = Object.create({ note });
    const dispatch = gate.guard(handlers);
    handlers.note = note;
    const unknown = await gate.decide(call("nothing"));
    for (const tool of ["note", "constructor", "__proto__"]) expect(await dispatch(call(tool))).toEqual(unknown);
    expect(note).not.toHaveBeenCalled();
    expect(await standings()).toEqual([]);
  });

  test.each([new Map([["a", 1]]), new Response("down", { status: 500 })])("%o is not shown as {}", async (value) => {
    const { gate } = await desk();
    const done = await gate.guard({ note: () => value })(call("note"));
    expect([done.result, done.withheld]).toEqual([undefined, expect.stringContaining(value.constructor.name)]);
  });

  test.each([
    [{ caller: { id: "ana" } }, 'no option "caller"'],
    [{ timeOut: 5 }, 'Did you mean "timeout"?'],
    [{ wait: "5s" }, "milliseconds"],
  ])("the options %o are refused before anything is spent", async (options, message) => {
    const { gate, standings } = await desk();
    expect(() => gate.guard({}, options)).toThrow(message);
    await expect(gate.guard({ note() {} })(call("note"), options)).rejects.toThrow(message);
    expect(await standings()).toEqual([]);
  });

  test("a spare handler is refused only if it respells a tool that has none", async () => {
    const { gate } = await desk();
    expect(() => gate.guard({ startNow() {} })).toThrow('"start_now"');
    const dispatch = gate.guard({ startNow() {}, start_now() {}, dropped() {}, note: () => "noted" });
    expect(await dispatch(call("note"))).toMatchObject({ result: "noted" });
  });

  test("the request, the handler and the decision share no values", async () => {
    const { gate } = await desk();
    const request = call("note", { arguments: { options: { force: false } }, caller: { roles: ["a"] } });
    const running = gate.guard({
      note(args, { caller }) {
        const seen = structuredClone([args, caller]);
        args.options.force = "by the handler";
        return seen;
      },
    })(request);
    request.arguments.options.force = true;
    request.caller.roles.push("admin");
    const { arguments: judged, result } = await running;
    expect(judged).toEqual({ options: { force: false } });
    expect(result).toEqual([judged, { roles: ["a"] }]);
  });

  test.each([null, "note", { op: "end" }, call("note", { arguments: { options: new Map() } })])(
    "refuses %j",
    async (request) => {
      const note = vi.fn();
      expect(await (await desk()).gate.guard({ note })(request)).toMatchObject({
        decision: "deny",
        code: "invalid_request",
      });
      expect(note).not.toHaveBeenCalled();
    },
  );

  test("takes a call as a model API sent it", async () => {
    const sent = { type: "tool_use", id: "t1", name: "note", input: { service: "api" } };
    const done = await (await desk()).gate.guard({ note: ({ service }) => service })({ call: sent });
    expect(done).toMatchObject({ id: "t1", result: "api", outcome: "unverified" });
  });

  test("a handler that throws or times out is recorded as failed", async () => {
    const { gate, standings, log } = await desk();
    let signal: AbortSignal;
    const note = (_, context) => {
      signal = context.signal;
      return never();
    };
    const dispatch = gate.guard({ note, start: () => JSON.parse("{") }, { timeout: 10 });
    expect(await dispatch(call("note"))).toMatchObject({
      ok: false,
      outcome: "failed",
      withheld: expect.stringContaining("10ms"),
    });
    expect(signal.aborted).toBe(true);
    expect(await dispatch(call("start"))).toMatchObject({ ok: false, outcome: "failed" });
    expect(log().filter(({ outcome }) => outcome === "failed")).toHaveLength(2);
    expect(await standings()).toEqual(["failed", "failed"]);
  });

  test("nobody can tell what came of a call that was aborted while it ran", async () => {
    const stop = new AbortController();
    const dispatch = (await desk()).gate.guard({ note: () => [stop.abort(), never()][1] }, { timeout: Infinity });
    expect(await dispatch(call("note"), { signal: stop.signal })).toMatchObject({ ok: null, outcome: "unverified" });
  });

  test("a result is still fenced when the gate has closed meanwhile", async () => {
    const { gate } = await desk();
    const dispatch = gate.guard({ status: () => gate.close().then(() => ({ state: "up", secret: 1 })) });
    expect((await dispatch(call("status"))).result).toEqual({ state: "up" });
    expect(await dispatch(call("status"))).toMatchObject({ code: "state_unavailable" });
  });
});

describe("outcomes", () => {
  test("looks until the mutation shows, and fences what it saw", async () => {
    const { gate, log } = await desk();
    const status = vi.fn(() => ({ up: true, state: "up" }));
    status.mockRejectedValueOnce(new Error("refused")).mockReturnValueOnce({ up: false, state: "starting" });
    const done = await gate.guard({ start: () => "ok", status })(call("start"));
    expect(done).toMatchObject({ result: "ok", outcome: "verified" });
    expect(done.observation).toEqual({ tool: "status", ok: true, result: { state: "up" } });
    expect(status).toHaveBeenCalledTimes(3);
    expect(log().at(-1)).toMatchObject({ outcome: "verified", verifies: done.execution });
  });

  test.each([
    ["failed", () => ({ up: false })],
    ["unverified", () => ({})],
    ["unverified", () => Promise.reject(new Error("refused"))],
  ])("comes out %s when the time is up (case %#)", async (outcome, status) => {
    const { gate, standings } = await desk();
    expect(await gate.guard({ start_now: () => "ok", status })(call("start_now"))).toMatchObject({ ok: true, outcome });
    expect(await standings()).toEqual([outcome]);
  });

  test("a read that the gate does not allow is not made", async () => {
    const { gate } = await desk({
      rules: [{ id: "no", tools: ["status"], when: "true", decision: "deny", reason: "No." }],
    });
    const status = vi.fn();
    const done = await gate.guard({ start() {}, status })(call("start"));
    expect(done).toMatchObject({ outcome: "unverified", observation: { withheld: "The check was not allowed. No." } });
    expect(status).not.toHaveBeenCalled();
  });

  test("mutations that share a read each get their own outcome", async () => {
    const { gate, standings } = await desk();
    const dispatch = gate.guard({ scale() {}, status: () => ({ size: 2 }) });
    const scale = (size) => dispatch(call("scale", { arguments: { service: "api", options: { size } } }));
    const done = await Promise.all([1, 2, 3].map(scale));
    expect(done.map(({ outcome }) => outcome)).toEqual(["failed", "verified", "failed"]);
    expect(await standings()).toEqual(["failed", "verified", "failed"]);
  });
});

describe.each(["memory", "SQLite"])("waiting for an approval in %s", (kind) => {
  async function waiting() {
    const made = await desk({}, { state: kind === "memory" ? kind : join(scratchFolder(), "remit.db") });
    const ran = vi.fn();
    return { ...made, ran, dispatch: made.gate.guard({ stop: ran, stop_soon: ran, wipe: ran, reload: ran }) };
  }

  test("runs once a quorum has signed, and logs nothing while it waits", async () => {
    const { gate, dispatch, ran, log } = await waiting();
    const onWaiting = (decision) => sign(gate, decision, decision.approval.signed.length === 0 ? "ana" : "bo");
    expect(await dispatch(call("wipe"), { wait: true, onWaiting })).toMatchObject({ code: "approved", ok: true });
    expect(ran).toHaveBeenCalledOnce();
    expect(log().flatMap(({ decision }) => decision ?? [])).toEqual(["needs_approval", "allow"]);
  });

  test("one approval runs one of two equal calls", async () => {
    const { gate, dispatch, ran } = await waiting();
    const both = Promise.all([1, 2].map(() => dispatch(call("stop"), { wait: true })));
    await sign(gate, await gate.ask(call("stop")));
    expect((await both).map(({ decision }) => decision).sort()).toEqual(["allow", "needs_approval"]);
    expect(ran).toHaveBeenCalledOnce();
  });

  test("ends without running on a rejection, at the time limit, and on expiry", async () => {
    const { gate, dispatch, ran } = await waiting();
    const onWaiting = (decision) => sign(gate, decision, "bo", { verdict: "reject", note: "Not today." });
    expect((await dispatch(call("stop"), { wait: true, onWaiting })).reason).toContain("Not today.");
    expect((await dispatch(call("wipe"), { wait: 30 })).decision).toBe("needs_approval");
    expect((await dispatch(call("stop_soon"), { wait: true })).decision).toBe("needs_approval");
    expect(ran).not.toHaveBeenCalled();
  });

  test("an aborted call does not run, although it is approved", async () => {
    const { gate, dispatch, ran } = await waiting();
    const stop = new AbortController();
    const onWaiting = (decision) => sign(gate, decision).then(() => stop.abort(new Error("Left.")));
    await expect(dispatch(call("stop"), { wait: true, onWaiting, signal: stop.signal })).rejects.toThrow("Left.");
    await expect(dispatch(call("stop"), { signal: stop.signal })).rejects.toThrow("Left.");
    expect((await gate.preview(call("stop"))).code).toBe("approved");
    expect(ran).not.toHaveBeenCalled();
  });

  test("the host's prompt counts only under by: host, and only if it says true", async () => {
    const { dispatch, ran } = await waiting();
    expect((await dispatch(call("stop"), { confirm: () => true })).decision).toBe("needs_approval");
    expect((await dispatch(call("reload"), { confirm: () => "no", wait: true })).decision).toBe("needs_approval");
    expect(ran).not.toHaveBeenCalled();
    const confirm = ({ approval }) => {
      approval.arguments.service = "other";
      return true;
    };
    expect(await dispatch(call("reload"), { confirm })).toMatchObject({
      code: "approved",
      arguments: { service: "api" },
    });
  });
});
