// One call for each request object, with no pipe between.
import { createGate } from "../dist/index.js";
import { compare, scratchFile } from "./harness/measure.mjs";
import { assertSameVerdicts, installOpa } from "./harness/opa.mjs";
import { atLeast, perSecond, report, times } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";
import { loadOpa } from "./opa/engine.cjs";

const CALLS = 100_000;
const calls = [...requests(CALLS)];
const opaDecide = await loadOpa(installOpa());
// Both engines are loaded once. A call's approval is evicted long before its next turn, so each turn opens it anew.
const gate = await createGate({ policy: scratchFile("policy.json", remitPolicy()), state: "memory" });

const { opa, remit } = await compare(
  {
    opa() {
      for (const call of calls) opaDecide(call);
    },
    async remit() {
      for (const call of calls) await gate.decide(call);
    },
  },
  { repeats: 31 },
);

const replies = [];
for (const call of calls) replies.push(await gate.decide(call));
assertSameVerdicts(replies, calls.map(opaDecide));

report(`In process: ${CALLS.toLocaleString("en-US")} calls, verdicts equal`, [
  { Engine: "OPA as WebAssembly", "Calls/s": perSecond(CALLS, opa.wall) },
  {
    Engine: "Remit, `await gate.decide`",
    "Calls/s": perSecond(CALLS, remit.wall),
    "Against OPA": times(opa.wall / remit.wall),
    "By CPU time": times(opa.cpu / remit.cpu),
    ...atLeast(opa.wall / remit.wall, 3),
  },
]);
