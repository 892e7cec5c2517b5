// The binary's peak memory and threads over a million lines, with a reader that stalls. Linux only.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { binaryCommand } from "./harness/binary.mjs";
import { ENV, ndjson, ROOT, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { peakUnderLoad } from "./harness/memory.mjs";
import { judged, report } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";

const LINES = 1_000_000;
const binary = binaryCommand();

/** Makes a request one that needs approval, and like no other. */
const unanswered = (request, id = request.caller.id) => ({
  ...request,
  tool: "service_action_0",
  arguments: { amount: 1, region: "eu-west", note: `request ${request.id}` },
  caller: { ...request.caller, id, roles: ["admin"] },
});

const loads = {
  "The usual mix": (request) => request,
  "Unanswered approvals, 1,000 callers": (request) => unanswered(request),
  "Unanswered approvals, each from a new caller": (request) => unanswered(request, `user-${request.id}`),
};

function* chunks(reshape, tools) {
  const chunk = [];
  for (const request of requests(LINES, tools))
    if (chunk.push(reshape(request)) === 1000) yield ndjson(chunk.splice(0));
}

const LONG_LINES = 20;

function* longLines(text) {
  const note = text.repeat(4_190_000 / (Buffer.byteLength(JSON.stringify(text)) - 2));
  for (const request of requests(LONG_LINES)) {
    yield ndjson([{ ...unanswered(request), arguments: { amount: Number(request.id), region: "eu-west", note } }]);
  }
}

const rows = [];
async function measure(name, input, { count = LINES, most = 40, state = "memory", env = ENV, tools } = {}) {
  const command = [...binary, "decide", "--policy", scratchFile("policy.json", remitPolicy(tools))];
  const { lines, mebibytes, threads } = await peakUnderLoad([...command, "--state", state], input, { env });
  assert.equal(lines, count);
  const verdict = most && judged(mebibytes <= most && threads <= 16, `≤ ${most} MiB, ≤ 16`);
  rows.push({ Load: name, "RssAnon, MiB": mebibytes.toFixed(1), Threads: threads, ...verdict });
}

for (const [name, reshape] of Object.entries(loads)) await measure(name, chunks(reshape));
for (const tools of [500, 5000]) {
  await measure(`The usual mix, ${tools} tools`, chunks(loads["The usual mix"], tools), { tools, most: null });
}
// The container's own limit, and its setting for the C library.
const [, variable, value] = readFileSync(join(ROOT, "Dockerfile"), "utf8").match(/^ENV (MALLOC\w+)=(\d+)$/m);
const inContainer = { most: 64, env: { ...ENV, [variable]: value } };
const withSqlite = (name) => ({ ...inContainer, state: join(SCRATCH, `${name}.db`) });
await measure("The usual mix, SQLite", chunks(loads["The usual mix"]), withSqlite("usual"));
for (const [name, text] of Object.entries({ ASCII: "a line of text\n", "other text": "a line of “text”\n" })) {
  await measure(`Approvals of 4 MiB, ${name}`, longLines(text), { count: LONG_LINES, ...inContainer });
  await measure(`The same, SQLite`, longLines(text), { count: LONG_LINES, ...withSqlite(name) });
}
report("Memory of the binary: a million lines, or twenty long ones, with a reader that stalls", rows);
