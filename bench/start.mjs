// From starting the process to its end, with one request piped in.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { binaryCommand } from "./harness/binary.mjs";
import { compare, ENV, ndjson, REMIT, ROOT, scratchFile } from "./harness/measure.mjs";
import { opaCommand } from "./harness/opa.mjs";
import { atMost, figure, report, times } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";

const BARE = "`node -e 0`";
const shipped = {
  args: ["decide", "--policy", join(ROOT, "policy.json")],
  line: readFileSync(join(ROOT, "fixtures/requests.ndjson"), "utf8").match(/.*\n/)[0],
};
// A tool with both a schema and a CEL rule.
const call = [...requests(100)].find(({ tool }) => tool === "service_action_2");
const workload = { args: ["decide", "--policy", scratchFile("policy.json", remitPolicy())], line: ndjson([call]) };

const start =
  ([command, ...first], { args = [], line } = {}) =>
  () =>
    execFileSync(command, [...first, ...args], { input: line, env: ENV });
const binary = binaryCommand();
const timings = await compare(
  {
    [BARE]: start([process.execPath, "-e", "0"]),
    "OPA as WebAssembly, 50 tools": start(opaCommand(), { line: workload.line }),
    "Remit, npm, shipped policy": start(REMIT, shipped),
    "Remit, npm, 50 tools": start(REMIT, workload),
    "Remit, binary, shipped policy": start(binary, shipped),
    "Remit, binary, 50 tools": start(binary, workload),
  },
  { repeats: 41 },
);

const bare = timings[BARE];
report(
  "Start to first decision",
  Object.entries(timings).map(([name, { wall, cpu }]) => ({
    Command: name,
    Milliseconds: figure(wall),
    "Against Node": times(wall / bare.wall),
    "By CPU time": times(cpu / bare.cpu),
    ...(name.startsWith("Remit") && atMost(wall / bare.wall, 2.5)),
  })),
);
