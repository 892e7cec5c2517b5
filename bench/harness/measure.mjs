import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
/** The npm build as a command: `[...REMIT, "decide"]`. */
export const REMIT = [process.execPath, join(ROOT, "dist/remit.cjs")];

/** A folder that goes when the topic ends. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "remit-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** For measured processes. NODE_EXTRA_CA_CERTS would triple Node's own start. */
export const ENV = { ...process.env, HOME: SCRATCH, XDG_STATE_HOME: SCRATCH, NODE_EXTRA_CA_CERTS: undefined };

/** Writes text, or any other value as JSON, into the scratch folder, and gives its path. */
export function scratchFile(name, content) {
  const path = join(SCRATCH, name);
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  return path;
}

export const ndjson = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** Runs a command to its end, from one file into another, and throws if it fails. */
export function run([command, ...args], { input, output, cwd = SCRATCH, env = ENV } = {}) {
  const files = [input && openSync(input, "r"), output && openSync(output, "w")];
  const stdio = [...files.map((file) => file ?? "ignore"), "pipe"];
  const { status, error, stderr } = spawnSync(command, args, { stdio, cwd, env });
  for (const file of files) if (file !== undefined) closeSync(file);
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed: ${error?.message ?? stderr}`);
}

/** CPU time of this process and, on Linux, of its ended children. Theirs comes in steps of 10 ms. */
function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  const stat = existsSync("/proc/self/stat") ? readFileSync("/proc/self/stat", "utf8") : "";
  const [childUser = 0, childSystem = 0] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(14, 16).map(Number);
  return (user + system) / 1000 + (childUser + childSystem) * 10;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Times each of `{name: job}`, taking turns so that a busy spell hits all alike, after one turn to warm up.
 * `prepare(name)` runs before each turn, untimed.
 * Gives `{name: {wall, cpu}}` in milliseconds: the median wall time and the mean CPU time.
 */
export async function compare(jobs, { repeats = 5, prepare } = {}) {
  const entries = Object.entries(jobs).map(([name, job]) => ({ name, job, walls: [], cpu: 0 }));
  for (const { job } of entries) await job();
  for (let turn = 0; turn < repeats; turn++) {
    for (const entry of entries) {
      prepare?.(entry.name);
      const cpuBefore = cpuMilliseconds();
      const before = performance.now();
      await entry.job();
      entry.walls.push(performance.now() - before);
      entry.cpu += cpuMilliseconds() - cpuBefore;
    }
  }
  return Object.fromEntries(entries.map(({ name, walls, cpu }) => [name, { wall: median(walls), cpu: cpu / repeats }]));
}
