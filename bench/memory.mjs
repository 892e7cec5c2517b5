// The binary's peak memory and threads over a million lines, with a reader that stalls. Linux only.
import assert from "node:assert/strict";
import { binaryCommand } from "./harness/binary.mjs";
import { ENV, ndjson, scratchFile } from "./harness/measure.mjs";
import { peakUnderLoad } from "./harness/memory.mjs";
import { judged, report } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";

const LINES = 1_000_000;
const command = [...binaryCommand(), "decide", "--policy", scratchFile("policy.json", remitPolicy())];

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

function* chunks(reshape) {
  const chunk = [];
  for (const request of requests(LINES)) if (chunk.push(reshape(request)) === 1000) yield ndjson(chunk.splice(0));
}

const rows = [];
for (const [name, reshape] of Object.entries(loads)) {
  const { lines, mebibytes, threads } = await peakUnderLoad(command, chunks(reshape), { env: ENV });
  assert.equal(lines, LINES);
  rows.push({
    Load: name,
    "RssAnon, MiB": mebibytes.toFixed(1),
    Threads: threads,
    ...judged(mebibytes <= 40 && threads <= 16, "≤ 40 MiB, ≤ 16"),
  });
}
report("Memory of the binary: a million lines, with a reader that stalls", rows);
