// `remit serve` against OPA's server, under wrk: one request of the shared workload in each POST.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENV, median, ndjson, REMIT, ROOT, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { installOpa } from "./harness/opa.mjs";
import { atLeast, figure, report, times } from "./harness/report.mjs";
import { remitPolicy, requests } from "./harness/workload.mjs";

const SECONDS = Number(process.env.BENCH_SECONDS ?? 5);
const ROUNDS = 7;
const CONNECTIONS = 64;
const TOKEN = randomBytes(24).toString("hex");
const HEADERS = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
const workload = [...requests(100_000)];

const script = scratchFile(
  "load.lua",
  `local all, at = {}, 0
function init(args)
  local headers = { Authorization = "${HEADERS.authorization}", ["Content-Type"] = "application/json" }
  for body in io.lines(args[1]) do all[#all + 1] = wrk.format("POST", nil, headers, body) end
end
function request()
  at = at % #all + 1
  return all[at]
end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("RESULT %d %f %f %d", summary.requests, summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000,
    e.connect + e.read + e.write + e.status + e.timeout))
end`,
);

const policy = scratchFile("policy.json", remitPolicy());
const remitOn = (state) => ({
  command: (port) => [...REMIT, "serve", "--policy", policy, "--state", state, "--port", port],
  path: "/v1/decide",
  body: (request) => request,
  verdict: (reply) => reply.decision,
});
const opaFolder = installOpa();
const opaWith = (...flags) => ({
  command: (port) => [
    process.env.OPA ?? join(opaFolder, "conda/bin/opa"),
    ...["run", "--server", "--addr", `127.0.0.1:${port}`, "--log-level", "error", "--skip-version-check", ...flags],
    ...[join(ROOT, "bench/opa/gate.rego"), join(opaFolder, "data.json")],
  ],
  path: "/v1/data/gate/decision",
  body: (input) => ({ input }),
  verdict: (reply) => reply.result,
});
const servers = {
  "OPA server, no log": opaWith(),
  "Remit, memory, no log": remitOn("memory"),
  // OPA neither chains its records nor flushes them.
  "OPA server, decisions logged to a file": {
    ...opaWith("--set", "decision_logs.console=true"),
    log: join(SCRATCH, "opa.log"),
  },
  "Remit, SQLite with its log": remitOn(join(SCRATCH, "remit.db")),
};

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return String(port);
}

async function start({ command, path, body, verdict, log }, index) {
  const port = await freePort();
  const [program, ...args] = command(port);
  const stdio = ["ignore", "ignore", log ? openSync(log, "w") : "inherit"];
  const child = spawn(program, args, { env: { ...ENV, REMIT_TOKEN: TOKEN }, stdio });
  process.on("exit", () => child.kill());
  const url = `http://127.0.0.1:${port}${path}`;
  const post = (request) => fetch(url, { method: "POST", headers: HEADERS, body: JSON.stringify(body(request)) });
  for (let tries = 0; !(await post(workload[0]).catch(() => false)); tries++) {
    assert(tries < 300 && child.exitCode === null, `${program} did not start.`);
    await sleep(100);
  }
  const verdicts = [];
  for (const request of workload.slice(0, 300)) verdicts.push(verdict(await (await post(request)).json()));
  if (log) assert.match(readFileSync(log, "utf8"), /"decision_id"/);
  return { child, url, verdicts, bodies: scratchFile(`bodies-${index}`, ndjson(workload.map(body))), rounds: [] };
}

/** A process's user and system time, in microseconds. It holds on a busy machine, where the rate does not. Linux only. */
function cpuTime({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) * 10_000;
}

function load({ child, url, bodies }, seconds) {
  // A commit would wait for what another server left unflushed.
  execFileSync("sync");
  const before = cpuTime(child);
  const args = ["-t1", `-c${CONNECTIONS}`, `-d${seconds}s`, "--timeout", "10s", "-s", script, url, "--", bodies];
  const [count, rate, p99, errors] = execFileSync("wrk", args, { encoding: "utf8" })
    .split("RESULT ")[1]
    .split(" ")
    .map(Number);
  assert.equal(errors, 0, `${url} failed some requests.`);
  return { rate, p99, cpu: (cpuTime(child) - before) / count };
}

const running = await Promise.all(Object.values(servers).map(start));
for (const server of running) assert.deepEqual(server.verdicts, running[0].verdicts);
for (const server of running) load(server, SECONDS);
for (let round = 0; round < ROUNDS; round++) for (const server of running) server.rounds.push(load(server, SECONDS));
await Promise.all(running.map(({ child }) => child.kill() && once(child, "exit")));

const middle = ({ rounds }, key) => median(rounds.map((round) => round[key]));
report(
  `HTTP: wrk with ${CONNECTIONS} connections on the same machine, median of ${ROUNDS} rounds of ${SECONDS} s`,
  Object.keys(servers).map((name, index) => {
    const ratioTo = (other) => middle(running[index], "rate") / middle(running[other], "rate");
    return {
      Server: name,
      "Requests/s": figure(middle(running[index], "rate")),
      "p99, ms": figure(middle(running[index], "p99")),
      "CPU, µs a request": figure(middle(running[index], "cpu")),
      "Against OPA with no log": times(ratioTo(0)),
      ...(name.startsWith("Remit") && {
        "Against the row above": times(ratioTo(index - 1)),
        ...atLeast(ratioTo(index - 1), 2),
      }),
    };
  }),
);
