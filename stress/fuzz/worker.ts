// Fuzzes one target, and prints its totals as JSON.
import { ftruncateSync, openSync, writeFileSync, writeSync } from "node:fs";
import * as documents from "./documents.ts";
import { mutate, seeded } from "./mutate.ts";
import * as values from "./values.ts";

export const TARGETS = { ...documents, ...values };
const CPU_MS_PER_INPUT = 2000;
const MOST_KEPT = 2000;
const LONGEST_KEPT = 4000;

const cpuMs = () => process.cpuUsage().user / 1000;

async function fuzz(name: string, minutes: string, seed: string, currentFile: string) {
  const { seeds, words, run } = TARGETS[name];
  const [random, corpus, current] = [seeded(Number(seed)), seeds(), openSync(currentFile, "w")];
  const [outcomes, findings] = [new Set(), new Set()];
  let [inputs, slowest] = [0, 0];

  function report(problem: string, input: string) {
    const kind = problem.slice(0, 40);
    if (findings.has(kind) || findings.size >= 20) return;
    const file = currentFile.replace(/current$/, `${findings.add(kind).size}.json`);
    writeFileSync(file, JSON.stringify({ problem, input }));
    console.error(`${file}: ${problem.slice(0, 200)}`);
  }

  for (const end = Date.now() + Number(minutes) * 60_000; Date.now() < end; inputs++) {
    const input = mutate(random, corpus, words);
    // If this process hangs or runs out of memory, the file holds the cause.
    ftruncateSync(current, writeSync(current, JSON.stringify(input), 0));
    const start = cpuMs();
    try {
      const outcome = await run(input, random);
      const isNew = !outcomes.has(outcome) && outcomes.size < MOST_KEPT && input.length < LONGEST_KEPT;
      if (isNew && outcomes.add(outcome)) corpus.push(input);
    } catch (error) {
      report(String(error.stack), input);
    }
    const took = cpuMs() - start;
    if (took > CPU_MS_PER_INPUT) report(`Slow: about ${2 ** Math.round(Math.log2(took / 1000))} s`, input);
    slowest = Math.max(slowest, Math.round(took));
  }
  return { inputs, "CPU s": Math.round(cpuMs() / 1000), "slowest ms": slowest, findings: findings.size };
}

if (require.main === module) fuzz(...process.argv.slice(2)).then((totals) => console.log(JSON.stringify(totals)));
