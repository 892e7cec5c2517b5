// What a decision costs as the policy grows, in process, once each tool has been called.
import { createGate } from "../dist/index.js";
import { compare, scratchFile } from "./harness/measure.mjs";
import { atMost, figure, report, times } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";

const CALLS = 50_000;
const COUNTS = [50, 500, 5000];

const jobs = {};
for (const count of COUNTS) {
  const open = createGate.bind(null, { policy: scratchFile(`${count}.json`, remitPolicy(count)), state: "memory" });
  const [gate, calls] = [await open(), [...requests(CALLS, count)]];
  jobs[`load ${count}`] = async () => (await open()).close();
  jobs[`decide ${count}`] = async () => {
    for (const call of calls) await gate.decide(call);
  };
}
const timings = await compare(jobs);

report(
  "Cost of a decision by the number of tools",
  COUNTS.map((count) => {
    const [{ wall, cpu }, smallest] = [timings[`decide ${count}`], timings[`decide ${COUNTS[0]}`]];
    return {
      Tools: figure(count),
      "Load, ms": figure(timings[`load ${count}`].wall),
      "Decision, µs": figure((wall * 1000) / CALLS),
      "Against 50": times(wall / smallest.wall),
      "By CPU time": times(cpu / smallest.cpu),
      // A hundred times the tools no longer fit the processor's cache.
      ...atMost(wall / smallest.wall, 1.5),
    };
  }),
);
