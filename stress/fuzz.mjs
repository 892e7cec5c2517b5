// Fuzzes each target for so many minutes of CPU time, in a process of its own, under caps on memory and on the time for
// each input. Usage: node stress/fuzz.mjs [MINUTES] [TARGET…]. Inputs that fail are kept in .cache/fuzz.
// SEED repeats a run. JOBS is how many targets run at once: one for each core, unless given.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism, setPriority } from "node:os";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";

const HEAP_MIB = 256;
const DISK = resolve("stress/fuzz/disk.ts");
/** On the clock, so it leaves room for a busy machine. The worker has a tighter cap on CPU time. */
const HANG_MS = 300_000;

const [minutes = "10", ...named] = process.argv.slice(2);
const seed = process.env.SEED ?? String(Date.now() % 2 ** 31);
const jobs = Number(process.env.JOBS ?? availableParallelism());
const folder = resolve(".cache/fuzz", seed);
const worker = `${folder}/worker.cjs`;
mkdirSync(folder, { recursive: true });
await build({
  entryPoints: ["stress/fuzz/worker.ts"],
  bundle: true,
  platform: "node",
  packages: "external",
  outfile: worker,
  plugins: [{ name: "disk", setup: (it) => it.onResolve({ filter: /real-disk\.ts$/ }, () => ({ path: DISK })) }],
});

setPriority(19);
console.log(`Seed ${seed}`);
const { TARGETS } = createRequire(import.meta.url)(worker);
const waiting = named.length > 0 ? named : Object.keys(TARGETS);
const reports = [];
await Promise.all(Array.from({ length: jobs }, work));
console.table(reports);
process.exitCode = reports.every(({ findings }) => findings === 0) ? 0 : 1;

async function work() {
  for (let target = waiting.shift(); target !== undefined; target = waiting.shift()) {
    // A target's parsers share its minutes. One of them may be named alone.
    const parsers = TARGETS[target] ?? [target];
    for (const parser of parsers) {
      reports.push({ target, parser, ...(await fuzz(parser, minutes / parsers.length)) });
      console.log(JSON.stringify(reports.at(-1)));
    }
  }
}

async function fuzz(parser, cpuMinutes) {
  const current = `${folder}/${parser}.current`;
  writeFileSync(current, "");
  const args = [`--max-old-space-size=${HEAP_MIB}`, worker, parser, cpuMinutes, seed, current];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const watch = setInterval(() => Date.now() - statSync(current).mtimeMs > HANG_MS && child.kill("SIGKILL"), 5000);
  const [report, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearInterval(watch);
  if (status === 0) return JSON.parse(report);
  console.error(`${parser} hung or crashed on the input in ${current}`);
  return { findings: 1 };
}
