// Fuzzes one parser, and prints its totals as JSON.
import { ftruncateSync, openSync, writeFileSync, writeSync } from "node:fs";
import { bash } from "./bash.ts";
import * as conditions from "./conditions.ts";
import * as hooks from "./hooks.ts";
import { editText, seeded } from "./mutate.ts";
import { type Parser, UNREAD } from "./parser.ts";
import * as policies from "./policies.ts";
import * as signed from "./signed.ts";
import * as sources from "./sources.ts";
import * as transcripts from "./transcripts.ts";
import * as values from "./values.ts";
import * as wire from "./wire.ts";

const PARSERS: Record<string, Parser> = Object.assign(
  { bash },
  conditions,
  hooks,
  policies,
  signed,
  sources,
  transcripts,
  values,
  wire,
);

export const TARGETS = {
  wire: ["json", "lines", "providerCall"],
  policies: ["policy", "jsonc", "lock"],
  conditions: ["cel", "pattern"],
  cases: ["cases"],
  paths: ["path", "glob", "resultPath"],
  addresses: ["url", "email", "links", "userText"],
  shell: ["shell"],
  bash: ["bash"],
  signed: ["token", "audit"],
  hooks: ["hookEvent", "patch", "settings"],
  transcripts: ["transcript"],
  descriptions: ["openapi", "graphql"],
  clients: ["clientConfig"],
};

const CPU_MS_PER_INPUT = 2000;
const MOST_KEPT = 2000;
const LONGEST_KEPT = 20_000;

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function fuzz(name: string, minutes: string, seed: string, currentFile: string) {
  // An input may hold an address. None is to be fetched.
  globalThis.fetch = () => process.exit(1);
  const { seeds, words, run, edit = editText } = PARSERS[name];
  const [random, corpus, current] = [seeded(Number(seed)), seeds(), openSync(currentFile, "w")];
  const [first, outcomes, findings] = [[...corpus], new Set(), new Set()];
  let [inputs, unread, slowest] = [0, 0, 0];

  function report(problem: string, input: string) {
    const kind = problem.slice(0, 48) + /\n +at .*/.exec(problem);
    if (findings.has(kind) || findings.size >= 20) return;
    const file = currentFile.replace(/current$/, `${findings.add(kind).size}.json`);
    writeFileSync(file, JSON.stringify({ problem, input }));
    console.error(`${file}: ${problem.slice(0, 200)}`);
  }

  let now = cpuMs();
  for (const end = now + Number(minutes) * 60_000; now < end; inputs++) {
    // The seeds keep half of the turns, since many that join them are broken.
    const input = edit(random, random(2) ? corpus : first, words);
    // If this process hangs or runs out of memory, the file holds the cause.
    ftruncateSync(current, writeSync(current, JSON.stringify(input), 0));
    try {
      const outcome = await run(input, random);
      if (outcome === UNREAD) unread++;
      const isNew = !outcomes.has(outcome) && outcomes.size < MOST_KEPT && input.length < LONGEST_KEPT;
      if (isNew && outcomes.add(outcome)) corpus.push(input);
    } catch (error) {
      report(String(error.stack), input);
    }
    const took = cpuMs() - now;
    if (took > CPU_MS_PER_INPUT) report(`Slow: about ${2 ** Math.round(Math.log2(took / 1000))} s`, input);
    slowest = Math.max(slowest, Math.round(took));
    now += took;
  }
  return {
    inputs,
    "% past syntax": Math.round(100 - (100 * unread) / inputs),
    outcomes: outcomes.size,
    "CPU s": Math.round(now / 1000),
    "slowest ms": slowest,
    findings: findings.size,
  };
}

if (require.main === module) fuzz(...process.argv.slice(2)).then((totals) => console.log(JSON.stringify(totals)));
