import { expect, test, vi } from "vitest";
import { callerKey } from "../../src/core/request.ts";
import { OPEN_RUNS_PER_CALLER } from "../../src/core/run.ts";
import { gateFor, policyWith } from "../support/gate.ts";

const tools = { look: { class: "read" }, browse: { class: "read", labels: ["untrusted"] } };
const rules = [{ id: "tainted", tools: ["look"], when: "'untrusted' in run.labels", decision: "deny" }];
const look = { tool: "look", run: "r" };
const codes = (send, requests) => requests.map((request) => send(request).code).join(" ");

test("past the cap, one caller's new runs are refused, no label is lost, and idle runs make room", () => {
  const { send, advance } = gateFor(policyWith(tools, { rules }));
  send({ tool: "browse", run: "r" });
  for (let run = 1; run < OPEN_RUNS_PER_CALLER; run++) send({ tool: "look", run: `r${run}` });
  const fresh = (run) => ({ tool: "look", run });
  expect(codes(send, [fresh("new"), look, { ...fresh("new"), caller: { id: "b" } }])).toBe(
    "state_unavailable rule_denied allowed",
  );
  send({ op: "end", run: "r1" });
  expect(codes(send, [fresh("new"), fresh("newer"), fresh("r1")])).toBe("allowed state_unavailable run_closed");
  advance("31d");
  expect(codes(send, [fresh("newer"), look, fresh("r2")])).toBe("allowed run_closed run_closed");
});

test("closing idle runs does not search the caller's calls for each, since those have expired", () => {
  const { send, advance, store } = gateFor(policyWith(tools, { rules }));
  for (const run of ["a", "b"]) send({ tool: "look", run });
  advance("30d");
  const apply = vi.spyOn(store, "apply");
  expect(codes(send, [look, { ...look, run: "a" }])).toBe("allowed run_closed");
  expect(apply.mock.calls.map(([effect]) => effect.type)).not.toContain("dropCalls");
  expect(store.calls(callerKey({}), "a", "all")).toEqual([]);
  expect(store.calls(callerKey({}), "r", "all")).toHaveLength(1);
});
