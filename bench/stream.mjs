// A file of requests in, a file of decisions out: whole process against whole process.
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { binaryCommand } from "./harness/binary.mjs";
import { compare, ndjson, REMIT, run, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { assertSameVerdicts, opaCommand } from "./harness/opa.mjs";
import { atLeast, perSecond, report, times } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";

const LINES = 400_000;
const OPA = "OPA as WebAssembly";
const input = scratchFile("requests.ndjson", ndjson([...requests(LINES)]));
const decide = ["decide", "--policy", scratchFile("policy.json", remitPolicy())];
const freshDatabase = () => ["--state", join(mkdtempSync(join(SCRATCH, "state-")), "remit.db")];
const [opa, binary] = [opaCommand(), binaryCommand()];

const engines = {
  [OPA]: { command: () => opa },
  "Remit, npm": { command: () => [...REMIT, ...decide], target: 2 },
  "Remit, binary": { command: () => [...binary, ...decide], target: 2 },
  "Remit, npm, SQLite": { command: () => [...REMIT, ...decide, ...freshDatabase()], target: 0.4 },
  "Remit, binary, SQLite": { command: () => [...binary, ...decide, ...freshDatabase()], target: 0.4 },
};
const outputOf = (name) => join(SCRATCH, `${name}.ndjson`);
const repliesOf = (name) => readFileSync(outputOf(name), "utf8").trimEnd().split("\n").map(JSON.parse);

const jobs = Object.entries(engines).map(([name, { command }]) => [
  name,
  () => run(command(), { input, output: outputOf(name) }),
]);
// Removing the last turn's output is no engine's work. Nor is flushing the others', which a commit would wait for.
function prepare(name) {
  rmSync(outputOf(name));
  run(["sync"]);
}
const timings = await compare(Object.fromEntries(jobs), { repeats: 9, prepare });

const expected = repliesOf(OPA);
for (const name of Object.keys(engines)) assertSameVerdicts(repliesOf(name), expected);

const waiting = Math.round((100 * expected.filter(({ decision }) => decision === "needs_approval").length) / LINES);
const bytes = Math.round(statSync(input).size / LINES);
report(
  `Stream: ${LINES.toLocaleString("en-US")} lines of ${bytes} bytes, ${waiting}% needing approval, verdicts equal`,
  Object.entries(timings).map(([name, { wall, cpu }]) => ({
    Engine: name,
    "Lines/s": perSecond(LINES, wall),
    "Against OPA": times(timings[OPA].wall / wall),
    "By CPU time": times(timings[OPA].cpu / cpu),
    ...(name !== OPA && atLeast(timings[OPA].wall / wall, engines[name].target)),
  })),
);
