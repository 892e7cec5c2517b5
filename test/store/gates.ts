import { expect, onTestFinished } from "vitest";
import { parseLines, remit, scratchFolder, startRemit } from "../support/cli.ts";

export const read = (id = "r") => ({ id, tool: "read", caller: { id: "ann" } });
export const spend = (id = "s") => ({ id, tool: "spend", caller: { id: "ann" } });
export const restart = (service = "api") => ({
  id: service,
  tool: "restart",
  arguments: { service },
  caller: { id: "ann" },
});

export const ndjson = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** The whole lines of a text, parsed. */

/** Real gates on one state: `read` is free, `spend` has a budget, and `restart` needs an approval. */
export function gatesOn(state, { budget = 20 } = {}) {
  const policy = {
    version: 1,
    classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
    approvers: { olga: { keys: [] } },
    approval: { by: ["olga"] },
    tools: {
      read: { class: "read" },
      spend: { class: "read" },
      restart: { class: "mutation", schema: { type: "object", properties: { service: {} } } },
    },
    grants: [{ to: "anyone", tools: ["read", "spend", "restart"] }],
    budgets: [{ id: "spending", per: "all", tools: ["spend"], limit: { calls: budget } }],
  };
  const options = { cwd: scratchFolder({ "policy.json": policy }), env: { REMIT_STATE: state } };
  const run = (args, input = "") => remit(args, { ...options, input });
  expect(run(["keygen", "olga", "--out", "olga.key"]).status).toBe(0);
  return {
    ...options,
    run,
    decide: (requests, ...args) => parseLines(run(["decide", ...args], ndjson(requests)).stdout),
    approve: (id) => expect(run(["approve", id, "--key", "olga.key", "--yes"]).status).toBe(0),
    start(...args) {
      const gate = startRemit(["decide", ...args], options);
      onTestFinished(() => gate.kill("SIGKILL").then(() => {}));
      return gate;
    },
    /** The log's records, after checking its chain. */
    records(...args) {
      expect(run(["audit", "verify", ...args])).toMatchObject({ status: 0, stderr: "" });
      return parseLines(run(["audit", "--json", ...args]).stdout);
    },
  };
}

export const allowed = (replies) => replies.filter(({ decision }) => decision === "allow");
const executions = (replies) => allowed(replies).map(({ execution }) => execution);

export function expectLogged(replies, records) {
  const logged = new Map(allowed(records).map(({ execution, id }) => [execution, id]));
  expect(logged.size).toBe(allowed(records).length);
  expect(new Set(executions(replies)).size).toBe(allowed(replies).length);
  expect(allowed(replies).filter(({ execution, id }) => logged.get(execution) !== id)).toEqual([]);
}
