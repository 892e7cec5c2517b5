// What origins cost: a decision as a run learns more values, and taking in a prompt or result as it grows.
import { createGate } from "../dist/index.js";
import { compare, scratchFile } from "./harness/measure.mjs";
import { atMost, figure, report, times } from "./harness/report.mjs";

const CALLS = 3000;
const COUNTS = [10, 10_000];
const SIZES = [100_000, 1_000_000];

const policy = scratchFile("origins.json", {
  version: 1,
  classes: { read: { decision: "allow" } },
  tools: {
    find: { class: "read", vouches: { contact: ["[*].email"] } },
    send: { class: "read", schema: true, scope: { to: { from: ["user", "contact"] }, subject: { from: ["user"] } } },
    post: { class: "read", schema: true, scope: { body: { links: { url: { hosts: ["*.example.com"] } } } } },
  },
  grants: [{ to: "anyone", tools: ["find", "send", "post"] }],
});

const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
const contacts = (count) => listOf(count, (index) => ({ email: `person${index}@example.com` }));
const prose = (size) =>
  listOf(size / 10, (index) => (index % 50 ? `w${index}`.padEnd(9, "x") : `h${index}.example.com`)).join(" ");

const gate = await createGate({ policy, state: "memory" });

async function allowed(request) {
  const reply = await gate.decide(request);
  if (reply.decision !== "allow") throw new Error(reply.reason);
  return reply;
}

async function vouch(run, result) {
  const { execution } = await allowed({ tool: "find", run });
  await gate.decide({ op: "result", execution, ok: true, result, run });
}

let runs = 0;
const inNewRun = (work) => async () => {
  const run = `fresh-${runs++}`;
  await work(run);
  await gate.decide({ op: "end", run });
};

const jobs = {};
for (const count of COUNTS) {
  const run = `known-${count}`;
  await gate.decide({ op: "user", run, text: `Send the weekly report. ${prose(count * 10)}` });
  await vouch(run, contacts(count));
  jobs[`decide ${count}`] = async () => {
    for (let call = 0; call < CALLS; call++) {
      await allowed({
        tool: "send",
        run,
        arguments: { to: `person${call % count}@example.com`, subject: "weekly report" },
      });
    }
  };
}
for (const size of SIZES) {
  const [text, result] = [prose(size), contacts(size / 35)];
  jobs[`prompt ${size}`] = inNewRun((run) => gate.decide({ op: "user", run, text }));
  jobs[`result ${size}`] = inNewRun((run) => vouch(run, result));
  jobs[`links ${size}`] = () => allowed({ tool: "post", run: "known-10", arguments: { body: text } });
}
const timings = await compare(jobs);
await gate.close();

report(
  "Cost of a decision by the number of known values",
  COUNTS.map((count) => {
    const ratio = timings[`decide ${count}`].wall / timings[`decide ${COUNTS[0]}`].wall;
    return {
      "Known values": figure(count),
      "Decision, µs": figure((timings[`decide ${count}`].wall * 1000) / CALLS),
      "Against 10": times(ratio),
      ...atMost(ratio, 1.5),
    };
  }),
);
report(
  "Taking in text whose words all differ",
  ["prompt", "result", "links"].map((input) => {
    const [small, large] = SIZES.map((size) => timings[`${input} ${size}`].wall);
    return {
      Input: input,
      "100 kB, ms": figure(small),
      "1 MB, ms": figure(large),
      "Cost per byte": times(large / small / 10),
      ...atMost(large / small / 10, 2),
    };
  }),
);
