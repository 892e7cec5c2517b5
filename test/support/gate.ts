import { generateKeyPairSync } from "node:crypto";
import { publicKeyOf, signToken } from "../../src/core/approval/token.ts";
import { parseDuration } from "../../src/core/duration.ts";
import { Gate } from "../../src/gate/gate.ts";
import { policyFromText } from "../../src/policy/load.ts";
import { MemoryStore } from "../../src/store/memory/store.ts";
import { requestFromLine } from "../../src/wire/request.ts";

export const CLASSES = { read: { decision: "allow" }, mutation: { decision: "needs_approval" } };

/** A policy around some tools, all granted to anyone unless `rest` says otherwise. */
export function policyWith(tools, rest = {}) {
  return { version: 1, classes: CLASSES, tools, grants: [{ to: "anyone", tools: Object.keys(tools) }], ...rest };
}

export function load(document) {
  return policyFromText(JSON.stringify(document), "/policies/policy.json");
}

/** A gate in this process, on a clock that the test moves, with its audit events in `events`. */
export function gateFor(document) {
  let now = Date.parse("2030-01-01T00:00:00Z");
  const events = [];
  const store = new MemoryStore({ clock: () => now }, { append: (added) => events.push(...added), close() {} });
  const gate = new Gate(load(document).policy, store);
  return {
    gate,
    store,
    events,
    send: (request) => JSON.parse(JSON.stringify(gate.answer(requestFromLine(JSON.stringify(request))))),
    advance(duration, sign = 1) {
      now += sign * parseDuration(duration);
    },
  };
}

export function newApprover() {
  const { privateKey } = generateKeyPairSync("ed25519");
  return {
    keys: [publicKeyOf(privateKey)],
    answer: ({ approval }, verdict) => signToken(privateKey, approval, { verdict }),
    approve: ({ approval }) => signToken(privateKey, approval, { verdict: "approve" }),
    reject: ({ approval }, note?) => signToken(privateKey, approval, { verdict: "reject", note }),
  };
}
