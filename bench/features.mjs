// Every feature at three sizes, and at the usual size through each interface and store.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createGate } from "../dist/index.js";
import { anyPostgres, hasPostgres } from "../scripts/throwaway-postgres.mjs";
import { binaryCommand } from "./harness/binary.mjs";
import { FEATURES, featureAt } from "./harness/features.mjs";
import { ENV, median, ndjson, REMIT, ROOT, run, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { atMost, figure, report } from "./harness/report.mjs";

const SIZES = { Small: 1, Usual: 10, "Ten times": 100 };
const MILLISECONDS_EACH = 400;
const USES_AT_ONCE = 50;
const TOKEN = "b".repeat(48);
const EVERYTHING = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

let files = 0;
const fileOf = (policy) => scratchFile(`policy-${files++}.json`, policy);
const postgres = hasPostgres ? await anyPostgres() : undefined;
const STATES = {
  memory: () => "memory",
  SQLite: () => join(SCRATCH, `${files++}.db`),
  PostgreSQL: () => postgres.freshState(),
};

// Each interface gives `send`, which takes some lines and gives their replies, and `close`.

async function library(policy, state) {
  const gate = await createGate({ policy: fileOf(policy), state });
  const send = async (lines) => {
    const replies = [];
    for (const line of lines) replies.push(await gate.decide(line));
    return replies;
  };
  return { send, close: gate.close };
}

function started([command, ...first], args) {
  const child = spawn(command, [...first, ...args], { env: { ...ENV, REMIT_TOKEN: TOKEN } });
  return { child, close: () => Promise.all([once(child, "close"), child.kill()]) };
}

const pipe = (command) => (policy, state) => {
  const { child, close } = started(command, ["decide", "--policy", fileOf(policy), "--state", state]);
  const output = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = async (lines) => {
    child.stdin.write(ndjson(lines));
    const replies = [];
    while (replies.length < lines.length) replies.push(JSON.parse((await output.next()).value));
    return replies;
  };
  return { send, close };
};

async function http(policy, state) {
  const { child, close } = started(REMIT, ["serve", "--policy", fileOf(policy), "--state", state, "--port", "0"]);
  const url = await new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => /http:\/\/[\d.:]+/.test(text) && resolve(/http:\/\/[\d.:]+/.exec(text)[0]));
  });
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  return {
    send: async (lines) =>
      (await fetch(`${url}/v1/decide`, { method: "POST", headers, body: JSON.stringify(lines) })).json(),
    close,
  };
}

function hook(policy, state) {
  const [command, ...args] = [...REMIT, "hook", "claude", "--policy", fileOf(policy), "--state", state];
  const send = ([{ id, tool, arguments: input, cwd }]) => {
    const event = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      tool_use_id: `${id}`,
      tool_name: tool,
      tool_input: input,
      cwd,
    };
    const { status, stdout } = spawnSync(command, args, { input: JSON.stringify(event), env: ENV, encoding: "utf8" });
    return [{ decision: status === 0 && stdout === "" ? "allow" : "blocked" }];
  };
  return { send, close() {} };
}

async function gateway(policy, state) {
  const file = fileOf({
    ...policy,
    sources: { everything: { mcp: { command: process.execPath, args: [EVERYTHING] } } },
  });
  run([...REMIT, "sync", "--policy", file]);
  const [command, ...args] = [...REMIT, "mcp", "--policy", file, "--state", state];
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: ENV, cwd: SCRATCH, stderr: "ignore" }));
  const send = async ([{ tool, arguments: input }]) => [
    { decision: (await client.callTool({ name: tool, arguments: input })).isError ? "blocked" : "allow" },
  ];
  return { send, close: () => client.close() };
}

/** The median microseconds of one use. Making the lines is not timed, and the first third of the time warms up. */
async function costOf({ policy, lines, decision }, open, store, atOnce = USES_AT_ONCE) {
  const { send, close } = await open(policy, await STATES[store]());
  const costs = [];
  let uses = 0;
  for (let spent = -1; spent < MILLISECONDS_EACH || costs.length < 5; ) {
    const batch = Array.from({ length: atOnce }, () => lines(uses++)).flat();
    const before = performance.now();
    const replies = await send(batch);
    costs.push(performance.now() - before);
    spent += spent < 0 ? 1 : costs.at(-1);
    for (const reply of replies) assert.equal(reply.decision ?? decision, decision, JSON.stringify(reply));
  }
  await close();
  return (median(costs.slice(costs.length / 3)) * 1000) / atOnce;
}

async function table(title, rowOf, names = Object.keys(FEATURES)) {
  const rows = [];
  for (const name of names) rows.push({ Feature: name, ...(await rowOf(name)) });
  report(title, rows);
}

async function across(ways, featureOf, atOnce) {
  const row = {};
  for (const [column, [open, store]] of Object.entries(ways)) {
    if (store !== "PostgreSQL" || postgres) row[column] = figure(await costOf(featureOf(open), open, store, atOnce));
  }
  return row;
}

await table("Microseconds for one use as it grows (library, memory)", async (name) => {
  const costs = {};
  for (const [column, size] of Object.entries(SIZES))
    costs[column] = await costOf(featureAt(name, size), library, "memory");
  const shown = Object.entries(costs).map(([column, cost]) => [column, figure(cost)]);
  return {
    "1, 10 and 100": FEATURES[name][0],
    ...Object.fromEntries(shown),
    ...atMost(costs["Ten times"] / costs.Usual, 15),
  };
});

const STREAMS = {
  Pipe: [pipe(REMIT), "memory"],
  Binary: [pipe(binaryCommand()), "memory"],
  HTTP: [http, "memory"],
  "Pipe, SQLite": [pipe(REMIT), "SQLite"],
  "Pipe, PostgreSQL": [pipe(REMIT), "PostgreSQL"],
};
await table(`Microseconds for one use at the usual size, ${USES_AT_ONCE} at once`, (name) =>
  across(STREAMS, () => featureAt(name, SIZES.Usual)),
);

const SINGLES = {
  "Library, SQLite": [library, "SQLite"],
  "Library, PostgreSQL": [library, "PostgreSQL"],
  "Gateway, SQLite": [gateway, "SQLite"],
  "Hook, SQLite": [hook, "SQLite"],
};
await table(
  "Microseconds for one call at the usual size, one at a time",
  (name) =>
    across(SINGLES, (open) => featureAt(name, SIZES.Usual, open === gateway ? { source: "everything" } : undefined), 1),
  ["plain call", "large argument", "in", "path", "url", "email", "anyOf", "shell", "rules", "budgets", "links"],
);
await postgres?.stop();
