import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createGate, generateKey } from "../../src/index.ts";
import { scratchFolder } from "../support/cli.ts";

export const keys = { ana: generateKey(), bo: generateKey() };

const schema = { type: "object", properties: { service: { type: "string" }, options: { type: "object" } } };
const outcome = { tool: "status", arguments: { service: "args.service" }, expect: "result.up", within: "1m" };
const tools = {
  status: { class: "read", schema, returns: ["state"] },
  start: { class: "change", schema, outcome },
  start_now: { class: "change", schema, outcome: { ...outcome, within: "50ms" } },
  scale: { class: "change", schema, outcome: { ...outcome, expect: "result.size == args.options.size", within: "0s" } },
  note: { class: "change", schema },
  stop: { class: "risky", schema },
  stop_soon: { class: "risky", schema, approval: { by: ["ops"], ttl: "50ms" } },
  wipe: { class: "risky", schema, approval: { by: ["ops"], quorum: 2 } },
  reload: { class: "risky", schema, approval: { by: "host" } },
};

export const policy = {
  version: 1,
  classes: { read: { decision: "allow" }, change: { decision: "allow" }, risky: { decision: "needs_approval" } },
  approvers: {
    ana: { keys: [keys.ana.publicKey], groups: ["ops"] },
    bo: { keys: [keys.bo.publicKey], groups: ["ops"] },
  },
  approval: { by: ["ops"] },
  tools,
  grants: [{ to: "anyone", tools: Object.keys(tools) }],
};

export const call = (tool: string, more = {}) => ({ tool, arguments: { service: "api" }, run: "r1", ...more });

/** A gate on a small operations policy, with a log. */
export async function desk(changes = {}, options = {}) {
  const audit = join(scratchFolder(), "audit.ndjson");
  const gate = await createGate({ policy: { ...policy, ...changes }, state: "memory", audit, ...options });
  onTestFinished(() => gate.close());
  const log = () =>
    readFileSync(audit, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const standings = async () => (await gate.decide({ op: "end", run: "r1" })).mutations.map(({ outcome }) => outcome);
  return { gate, log, standings };
}
