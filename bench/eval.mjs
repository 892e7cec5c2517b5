// `remit eval` as the transcript grows, and as the policy does.
import { compare, ndjson, REMIT, run, scratchFile } from "./harness/measure.mjs";
import { figure, judged, report, times } from "./harness/report.mjs";

const schema = { type: "object", properties: { service: { type: "string" } } };
const outcome = { tool: "status", arguments: { service: "args.service" }, expect: "result.healthy" };

function policyOf(count) {
  const tools = { status: { class: "read", schema } };
  for (let index = 1; index < count; index++) tools[`restart_${index}`] = { class: "mutation", schema, outcome };
  const classes = { read: { decision: "allow" }, mutation: { decision: "needs_approval" } };
  return {
    version: 1,
    classes,
    approval: { by: "host" },
    tools,
    grants: [{ to: "anyone", tools: Object.keys(tools) }],
  };
}

/** Restarts, each followed by the read that proves it. */
function transcriptOf(count) {
  const calls = Array.from({ length: count }, (_, index) => {
    const call = { name: index % 2 ? "status" : "restart_1", arguments: `{"service":"s${index >> 1}"}` };
    return [
      { role: "assistant", tool_calls: [{ id: `c${index}`, type: "function", function: call }] },
      { role: "tool", tool_call_id: `c${index}`, content: '{"healthy":true}' },
    ];
  });
  return ndjson(calls.flat());
}

function job(tools, calls) {
  const policy = scratchFile(`policy-${tools}.json`, policyOf(tools));
  const transcript = scratchFile(`${calls}.jsonl`, transcriptOf(calls));
  return () => run([...REMIT, "eval", transcript, "--policy", policy]);
}

const ROWS = {
  "1,250 and 5,000 tools, 100 calls": [job(1250, 100), job(5000, 100), 2],
  "5,000 and 20,000 calls, 50 tools": [job(50, 5000), job(50, 20_000)],
};

const rows = [];
for (const [name, [small, large, seconds]] of Object.entries(ROWS)) {
  const timings = await compare({ small, large }, { repeats: Number(process.env.REPEATS ?? 3) });
  const growth = timings.large.cpu / timings.small.cpu;
  rows.push({
    Input: name,
    "Smaller, ms": figure(timings.small.wall),
    "Larger, ms": figure(timings.large.wall),
    "CPU, ms": figure(timings.large.cpu),
    "Growth for 4x": times(growth),
    ...judged(growth < 5 && !(timings.large.wall >= seconds * 1000), seconds ? `< ${seconds} s, < 5x` : "< 5x"),
  });
}
report("Checking transcripts", rows);
