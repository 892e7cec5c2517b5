// One MCP call to the reference "everything" server, made directly and through `remit mcp`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ENV, median, REMIT, ROOT, run, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { atMost, figure, report } from "./harness/report.mjs";

const ROUNDS = 30;
const CALLS_PER_ROUND = 100;
const upstream = [process.execPath, join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")];
const policy = scratchFile("policy.json", {
  version: 1,
  classes: { read: { decision: "allow" } },
  sources: { everything: { mcp: { command: upstream[0], args: upstream.slice(1) } } },
  tools: { echo: { class: "read", source: "everything" } },
  grants: [{ to: "anyone", sources: ["everything"] }],
  rules: [{ id: "short", tools: ["echo"], when: "size(args.message) > 100", decision: "deny" }],
});
run([...REMIT, "sync", "--policy", policy]);

const gateway = (state) => [...REMIT, "mcp", "--policy", policy, "--state", state];
const setups = [
  { name: "Directly", command: upstream },
  { name: "Through Remit, state in memory", command: gateway("memory") },
  { name: "The same, 2026-07-28 client", command: gateway("memory"), mode: { pin: "2026-07-28" } },
  { name: "Through Remit, state and log in SQLite", command: gateway(join(SCRATCH, "remit.db")) },
];
for (const setup of setups) {
  const [command, ...args] = setup.command;
  setup.client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode: setup.mode ?? "legacy" } });
  setup.times = [];
  await setup.client.connect(new StdioClientTransport({ command, args, env: ENV, stderr: "ignore" }));
}

// They take turns, so that a busy spell hits all alike. The first round warms up.
for (let round = 0; round <= ROUNDS; round++) {
  for (const { client, times } of setups) {
    for (let call = 0; call < CALLS_PER_ROUND; call++) {
      const before = performance.now();
      const { content } = await client.callTool({ name: "echo", arguments: { message: `call ${call}` } });
      if (round > 0) times.push(performance.now() - before);
      assert.equal(content[0].text, `Echo: call ${call}`);
    }
  }
}
await Promise.all(setups.map(({ client }) => client.close()));

const direct = median(setups[0].times);
report(
  "One call through the MCP gateway",
  setups.map(({ name, times }, index) => ({
    Call: name,
    "Median ms": figure(median(times)),
    "99th percentile": figure(times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.99)]),
    ...(index > 0 && { "Added ms": figure(median(times) - direct), ...atMost(median(times) - direct, 1, " ms") }),
  })),
);
