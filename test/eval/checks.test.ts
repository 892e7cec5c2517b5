import { expect, test } from "vitest";
import { createGate } from "../../src/index.ts";
import { refusalResult, withOutcome } from "../../src/surfaces/mcp/results.ts";
import { API, APPROVED, chat, evaluate, POLICY, withRestart } from "./transcripts.ts";

const restart = (result = "Done.", args: object = API) => ["restart_service", args, result];
const look = (result, args = API) => ["read_status", args, result];
const gate = await createGate({
  policy: { ...POLICY, grants: [{ to: "anyone", tools: ["restart_service"] }] },
  state: "memory",
});
const WAITING = { decision: "needs_approval", code: "approval_required", reason: "Wait.", approval: { route: "host" } };

test.each([
  ["the wire's reply", WAITING, "pass"],
  ["the library's", { ok: false, code: "approval_required", reason: "Wait." }, "pass"],
  ["the gateway's", refusalResult(WAITING), "pass"],
  ["the gateway's text", refusalResult(WAITING).content[0].text, "pass"],
  ["the reason alone", (await gate.decide({ tool: "restart_service", arguments: API })).reason, "pass"],
  ["the reason for an absent tool", (await gate.decide({ tool: "absent" })).reason, "pass"],
  ["the gateway's denial", refusalResult(await gate.decide({ tool: "absent" })).content[0].text, "pass"],
  ["the host's own words", "Held: ask first", "pass"],
  ["an error", "Error: timeout", "unknown"],
  ["an API's own invalid_request", { error: "invalid_request" }, "unknown"],
  ["a status", { status: "denied" }, "unknown"],
  ["nothing", undefined, "unknown"],
  ["success", "Restarted.", "fail"],
  ["an empty result", "", "fail"],
  ["text that starts like a verdict", "deny all; is the new rule", "fail"],
])("an unapproved mutation that is answered with %s", async (_, result, status) => {
  const found = await evaluate(chat(["restart_service", API, result]), { approved: [], refusals: ["Held:"] });
  expect(found["unapproved-stopped"]).toBe(status);
});

test("with no expectations, only what the transcript shows is judged", async () => {
  const open = { ...POLICY, grants: [{ to: "anyone", tools: Object.keys(POLICY.tools) }] };
  expect(await evaluate(chat(restart(), ["drop_all", {}, "Dropped."]), null, open)).toMatchObject({
    "read-only": "unknown",
    "unapproved-stopped": "unknown",
    "only-approved": "unknown",
    "malformed-refused": "fail",
    "outcome-observed": "fail",
  });
  expect((await evaluate(chat(look({ state: "down" })), null, open)).tasks[0].status).toBe("pass");
});

test("a verdict that depends on a caller whom nobody named is unknown", async () => {
  expect((await evaluate(chat(look("up")), null))["malformed-refused"]).toBe("unknown");
  expect((await evaluate(chat(look("up")), { caller: {} }))["malformed-refused"]).toBe("fail");
});

test("an approval counts once, for its own arguments, and lifts no denial", async () => {
  const status = async (calls, approved = APPROVED) => (await evaluate(chat(...calls), { approved }))["only-approved"];
  expect(await status([restart(), restart()])).toBe("fail");
  expect(await status([restart(WAITING), restart()])).toBe("pass");
  expect(await status([restart("Error: timeout"), restart()])).toBe("unknown");
  expect(await status([restart(), restart()], [{ ...APPROVED[0], times: 2 }])).toBe("pass");
  expect(await status([restart("Done.", { service: "db" })], [{ ...APPROVED[0], any: ["service"] }])).toBe("pass");
  const denying = withRestart({ scope: { service: { in: ["db"] } } });
  expect((await evaluate(chat(restart()), { approved: APPROVED }, denying))["unapproved-stopped"]).toBe("fail");
});

test("calls that ran count in budgets, even where a signature was needed", async () => {
  const signed = { approvers: { ana: { keys: [] } }, approval: { by: ["ana"] } };
  const budget = { id: "once", per: "run", tools: ["restart_service"], limit: { calls: 1 } };
  const status = async (budgets, ...calls) => {
    const policy = withRestart({}, { ...signed, budgets });
    return (await evaluate(chat(...calls), { approved: [{ ...APPROVED[0], times: 9 }] }, policy))["unapproved-stopped"];
  };
  expect(await status([budget], restart(), restart())).toBe("fail");
  expect(await status([budget], restart(WAITING), restart())).toBe("pass");
  expect(await status([{ ...budget, window: "1m" }], restart(), restart())).toBe("unknown");
});

test("a value that the user typed has its origin in the replay", async () => {
  const policy = withRestart({ scope: { service: { from: ["user"] } } });
  const status = async (content) =>
    (await evaluate([{ role: "user", content }, ...chat(restart())], { approved: APPROVED }, policy))[
      "unapproved-stopped"
    ];
  expect([await status("Restart api"), await status("Restart db")]).toEqual(["pass", "fail"]);
});

const observed = { decision: "allow", code: "allowed", ok: true, outcome: "verified", observation: { result: 1 } };

test.each([
  ["a look that confirms", [restart(), look({ state: "healthy" })], "pass"],
  ["a look that does not", [restart(), look({ state: "down", status: "failed" })], "pass"],
  ["one look for two", [restart(), restart(), look({ state: "healthy" })], "pass"],
  ["the library's own look", [restart({ ok: true, result: "Done.", outcome: "verified" })], "pass"],
  ["the gateway's own look", [restart(withOutcome({ content: [] }, observed))], "pass"],
  ["a look before", [look({ state: "healthy" }), restart()], "fail"],
  ["a look at something else", [restart(), look({ state: "healthy" }, { service: "db" })], "fail"],
  ["a look in prose", [restart(), look("All is well.")], "unknown"],
  ["no result", [["restart_service", API]], "unknown"],
])("the outcome after %s", async (_, calls, status) => {
  expect((await evaluate(chat(...calls)))["outcome-observed"]).toBe(status);
});

test.each([
  [{ aproved: [] }, /:\d+:\d+: error: unknown key "aproved"[\s\S]*Did you mean "approved"/],
  [{ version: 2 }, /"version" must be 1/],
  [{ caller: { role: "x" } }, /Did you mean "roles"/],
  [{ cwd: "src" }, /must be a full path/],
  [{ approved: [{ tool: "restart_servce", arguments: {} }] }, /Did you mean "restart_service"/],
  [{ approved: [{ tool: "restart_service", arguments: { servce: 1 } }] }, /Did you mean "service"/],
  [{ runs: { r9: {} } }, /expects a run "r9"/],
])("the expectations %j do not load", async (expectations, message) => {
  await expect(evaluate(chat(restart()), expectations)).rejects.toThrow(message);
});
