// One call for each request object, with no pipe between.
import { createGate } from "../dist/index.js";
import { compare, scratchFile } from "./harness/measure.mjs";
import { assertSameVerdicts, installOpa } from "./harness/opa.mjs";
import { atLeast, perSecond, report, times } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";
import { loadOpa } from "./opa/engine.cjs";

const CALLS = 100_000;
const calls = [...requests(CALLS)];
const policy = scratchFile("policy.json", remitPolicy());
const opaDecide = await loadOpa(installOpa());

/** On a new gate, so that no call finds its approval already open. */
async function decideAll(onReply) {
  const gate = await createGate({ policy, state: "memory" });
  for (const call of calls) onReply(await gate.decide(call));
  await gate.close();
}

const { opa, remit } = await compare({
  opa() {
    for (const call of calls) opaDecide(call);
  },
  remit: () => decideAll(() => {}),
});

const replies = [];
await decideAll((reply) => replies.push(reply));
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
