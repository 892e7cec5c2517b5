// Sends paced, mixed traffic through `remit decide` on each store at once, checks every reply, and watches memory and
// open files. Needs Linux. Usage: node stress/soak.mjs [MINUTES] [LINES_PER_SECOND]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { canStartPostgres, startPostgres } from "../scripts/throwaway-postgres.mjs";
import { conversation, policy } from "./soak/traffic.mjs";

const [minutes = 20, linesPerSecond = 200] = process.argv.slice(2).map(Number);
/** Left alone, V8 lets garbage pile up for longer than a soak lasts, which looks just like a leak. */
const SMALL_HEAP = ["--max-semi-space-size=2", "--max-old-space-size=64"];
const AT_ONCE = 16;
const PERIODS = 10;
/** How much more memory the last period may hold than the middle one. */
const TOLERATED_GROWTH = 1.1;

const folder = mkdtempSync(join(tmpdir(), "remit-soak-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
process.once("SIGINT", () => process.exit(130));
// A copy, so that the checkout may be rebuilt meanwhile.
cpSync(new URL("../dist", import.meta.url), join(folder, "dist"), { recursive: true });
mkdirSync(join(folder, "work"));
writeFileSync(join(folder, "policy.json"), JSON.stringify(policy));

const states = { memory: "memory", sqlite: "remit.db" };
if (canStartPostgres) states.postgres = (await startPostgres()).url;
else console.log("PostgreSQL is not installed, so it is left out.");

const reports = await Promise.all(Object.entries(states).map(([store, state]) => soak(store, state)));
console.table(reports);
process.exit(reports.every((report) => report.flat && report.wrong === 0) ? 0 : 1);

async function soak(store, state) {
  const gate = spawn(
    process.execPath,
    [...SMALL_HEAP, "dist/remit.cjs", "decide", "--state", state, "--policy", "policy.json"],
    {
      cwd: folder,
      env: { ...process.env, NODE_PATH: join(import.meta.dirname, "../node_modules") },
      stdio: ["pipe", "pipe", "inherit"],
    },
  );
  const traffic = trafficTo(gate);
  const periods = [];
  while (periods.length < PERIODS) {
    const samples = [];
    for (const end = Date.now() + (minutes * 60_000) / PERIODS; Date.now() < end; ) {
      await Promise.all([traffic.round(), sleep((1000 * AT_ONCE) / linesPerSecond)]);
      samples.push(usage(gate.pid));
    }
    const middle = (key) => samples.map((sample) => sample[key]).sort((a, b) => a - b)[samples.length >> 1];
    periods.push({ mib: middle("mib"), files: middle("files") });
    console.log(store, { ...traffic.totals, ...periods.at(-1) });
  }
  gate.stdin.end();
  await once(gate, "close");
  const [half, last] = [periods[PERIODS / 2 - 1], periods.at(-1)];
  const flat = last.mib <= half.mib * TOLERATED_GROWTH && last.files <= half.files;
  return { store, ...traffic.totals, "MiB halfway": half.mib, "MiB at end": last.mib, files: last.files, flat };
}

/** Keeps several conversations going. A round sends the next line of each, and checks the replies. */
function trafficTo(gate) {
  const replies = createInterface({ input: gate.stdout })[Symbol.asyncIterator]();
  const totals = { lines: 0, runs: 0, wrong: 0 };
  const begin = () => {
    const steps = conversation(totals.runs++, join(folder, "work"));
    return { steps, step: steps.next().value };
  };
  const open = [];
  async function round() {
    // One more at a time, so that a round mixes different steps.
    if (open.length < AT_ONCE) open.push(begin());
    gate.stdin.write(
      open.map(({ step: [line] }) => `${line.tool || line.op ? JSON.stringify(line) : line}\n`).join(""),
    );
    for (const [index, { steps, step }] of open.entries()) {
      const reply = JSON.parse((await replies.next()).value);
      const isRight = reply.code === step[1];
      totals.lines++;
      if (!isRight && ++totals.wrong <= 10) console.error("Wrong reply:", step, reply);
      const next = isRight ? steps.next(reply).value : undefined;
      open[index] = next ? { steps, step: next } : begin();
    }
  }
  return { totals, round };
}

function usage(pid) {
  const [, kib] = /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return { mib: Math.round(kib / 102.4) / 10, files: readdirSync(`/proc/${pid}/fd`).length };
}
