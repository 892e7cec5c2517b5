// Fuzzes each parser in a process of its own, at low priority, under caps on memory and on time for each input.
// Usage: node stress/fuzz.mjs [MINUTES] [TARGET…]. Inputs that fail are kept in .cache/fuzz. SEED repeats a run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setPriority } from "node:os";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";

const HEAP_MIB = 256;
/** On the clock, so it leaves room for a busy machine. The worker has a tighter cap on CPU time. */
const HANG_MS = 120_000;

const [minutes = "10", ...named] = process.argv.slice(2);
const seed = process.env.SEED ?? String(Date.now() % 2 ** 31);
const folder = resolve(".cache/fuzz", seed);
const worker = `${folder}/worker.cjs`;
mkdirSync(folder, { recursive: true });
await build({
  entryPoints: ["stress/fuzz/worker.ts"],
  bundle: true,
  platform: "node",
  packages: "external",
  outfile: worker,
});

setPriority(10);
console.log(`Seed ${seed}`);
const names = named.length > 0 ? named : Object.keys(createRequire(import.meta.url)(worker).TARGETS);
const reports = await Promise.all(names.map(fuzz));
console.table(reports);
process.exitCode = reports.every(({ findings }) => findings === 0) ? 0 : 1;

async function fuzz(target) {
  const current = `${folder}/${target}.current`;
  writeFileSync(current, "");
  const args = [`--max-old-space-size=${HEAP_MIB}`, worker, target, minutes, seed, current];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const watch = setInterval(() => Date.now() - statSync(current).mtimeMs > HANG_MS && child.kill("SIGKILL"), 5000);
  const [report, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearInterval(watch);
  if (status === 0) return { target, ...JSON.parse(report) };
  console.error(`${target} hung or crashed on the input in ${current}`);
  return { target, findings: 1 };
}
