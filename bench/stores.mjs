// Shared stores: gates on one PostgreSQL, a windowed budget as it ages, one-shot processes, and reading a long log.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { anyPostgres, hasPostgres } from "../scripts/throwaway-postgres.mjs";
import { compare, ENV, median, ndjson, REMIT, run, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { atMost, figure, perSecond, report, times } from "./harness/report.mjs";

const CALLS = Number(process.env.REMIT_BENCH_CALLS ?? 1_000_000);
const MILLISECONDS_EACH = 2000;

const policyWith = (per) =>
  scratchFile(`${per}.json`, {
    version: 1,
    classes: { read: { decision: "allow" } },
    tools: { read: { class: "read" } },
    grants: [{ to: "anyone", tools: ["read"] }],
    budgets: [{ id: "daily", per, window: "24h", limit: { calls: 1e9 } }],
  });

const POLICIES = { caller: policyWith("caller"), all: policyWith("all") };

/** A running gate, and a function that sends it a number of calls at once and waits for their replies. */
function startGate(state, per, caller, ...more) {
  const [command, ...args] = [...REMIT, "decide", "--policy", POLICIES[per], "--state", state, ...more];
  const child = spawn(command, args, { env: ENV, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let sent = 0;
  return {
    async call(count) {
      child.stdin.write(
        ndjson(Array.from({ length: count }, () => ({ id: ++sent, tool: "read", caller: { id: caller } }))),
      );
      for (let left = count; left > 0; left--) assert.match((await replies.next()).value, /"allowed"/);
    },
    stop: () => Promise.all([once(child, "close"), child.stdin.end()]),
  };
}

async function decisionsPerSecond(state, per, count, atOnce) {
  const gates = Array.from({ length: count }, (_, number) => startGate(state, per, `agent-${number}`));
  await Promise.all(gates.map((gate) => gate.call(atOnce)));
  const start = performance.now();
  let decided = 0;
  await Promise.all(
    gates.map(async (gate) => {
      for (; performance.now() - start < MILLISECONDS_EACH; decided += atOnce) await gate.call(atOnce);
    }),
  );
  const rate = perSecond(decided, performance.now() - start);
  await Promise.all(gates.map((gate) => gate.stop()));
  return rate;
}

async function gatesOnPostgres() {
  const server = await anyPostgres();
  const rows = [];
  for (const [per, Budget] of [
    ["caller", "one for each gate"],
    ["all", "one for all"],
  ]) {
    for (const atOnce of [1, 100]) {
      const row = { Budget, "Lines in flight": atOnce };
      for (const count of [1, 2, 8]) {
        row[count === 1 ? "1 gate" : `${count} gates`] = await decisionsPerSecond(
          await server.freshState(),
          per,
          count,
          atOnce,
        );
      }
      rows.push(row);
    }
  }
  await server.stop();
  report("Decisions per second on PostgreSQL, with the gates, their load and the database on one machine", rows);
}

/** Microseconds for each call in the first thousands after warming up, and in the last. */
async function ageingBudget(Store, state, ...more) {
  const gate = startGate(state, "caller", "agent", ...more);
  const costs = [];
  for (let made = 0; made < CALLS; made += 1000) {
    const start = performance.now();
    await gate.call(1000);
    costs.push(performance.now() - start);
  }
  await gate.stop();
  const [early, late] = [costs.slice(1, 21), costs.slice(-20)].map(median);
  return {
    Store,
    "First calls, µs": figure(early),
    "Last calls, µs": figure(late),
    Ratio: times(late / early),
    ...atMost(late / early, 1.5),
  };
}

async function oneShot(states) {
  const [command, ...args] = [...REMIT, "decide", "--policy", POLICIES.caller, "--state"];
  const start = (state) => () => execFileSync(command, [...args, state], { input: '{"tool":"read"}\n', env: ENV });
  const jobs = Object.fromEntries(Object.entries(states).map(([name, state]) => [name, start(state)]));
  const timings = await compare(jobs, { repeats: 21 });
  report(
    "A process that decides once",
    Object.entries(timings).map(([State, { wall, cpu }]) => ({
      State,
      Milliseconds: figure(wall),
      "CPU time": figure(cpu),
    })),
  );
}

async function longLogs(places) {
  const rows = [];
  for (const words of [["--limit", "20"], ["--run", "none"], ["--json"], ["verify"]]) {
    const jobs = Object.entries(places).map(([name, place]) => [
      name,
      () => run([...REMIT, "audit", ...words, ...place]),
    ]);
    const timings = Object.entries(await compare(Object.fromEntries(jobs), { repeats: 1 }));
    rows.push({
      Command: `\`audit ${words.join(" ")}\``,
      ...Object.fromEntries(timings.map(([name, { wall }]) => [name, figure(wall / 1000)])),
    });
  }
  report(`Seconds on a log of ${figure(CALLS)} records`, rows);
}

if (hasPostgres) await gatesOnPostgres();
else console.log("\nPostgreSQL is left out: install it, or set REMIT_TEST_POSTGRES to a URL.");

const [database, file] = [join(SCRATCH, "long.db"), join(SCRATCH, "long.log")];
report(`A windowed budget over ${figure(CALLS)} calls`, [
  await ageingBudget("memory", "memory"),
  await ageingBudget("memory, with `--audit`", "memory", "--audit", file),
  await ageingBudget("SQLite", database),
]);
await oneShot({ memory: "memory", "SQLite, small": join(SCRATCH, "small.db"), "SQLite, after that run": database });
await longLogs({ SQLite: ["--state", database], File: [file] });
