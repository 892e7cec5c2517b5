// Starts a gate, an executor and an agent, each a process, and plays the bank: node examples/permit-executor/run.mjs
// Here all are one user. In production make them different users or containers, so that none can read another's secret.
import { fork, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { generateKey } from "remit-gate";

const beside = (name, base = import.meta.url) => fileURLToPath(new URL(name, base));

const BANK_TOKEN = randomUUID();
const payments = [];
const bank = createServer(async (request, response) => {
  const isKnown = request.headers.authorization === `Bearer ${BANK_TOKEN}`;
  if (isKnown) payments.push(await text(request));
  response.end(isKnown ? "paid" : "unauthorized");
});
await once(bank.listen(0, "127.0.0.1"), "listening");
const BANK_URL = `http://127.0.0.1:${bank.address().port}`;

const { privateKey, publicKey } = generateKey();
const folder = mkdtempSync(join(tmpdir(), "remit-permit-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
writeFileSync(join(folder, "permit.pem"), privateKey, { mode: 0o600 });

const executor = fork(beside("executor.mjs"), { env: { BANK_URL, BANK_TOKEN, GATE_PUBLIC_KEY: publicKey } });
const [EXECUTOR_URL] = await once(executor, "message");

// The caller is fixed, or the agent could say that it is someone else.
const remit = beside("remit.cjs", import.meta.resolve("remit-gate"));
const flags = [
  "--policy",
  beside("policy.json"),
  "--sign-key",
  "permit.pem",
  "--caller",
  '{"id":"buyer","tenant":"acme"}',
];
const gate = spawn(process.execPath, [remit, "decide", ...flags], {
  cwd: folder,
  env: {},
  stdio: ["pipe", "pipe", "inherit"],
});

const agent = fork(beside("agent.mjs"), { env: { EXECUTOR_URL, BANK_URL }, stdio: ["pipe", "pipe", "inherit", "ipc"] });
agent.stdout.pipe(gate.stdin);
gate.stdout.pipe(agent.stdin);
agent.on("message", (line) => console.log(`The agent ${line}`));
await once(agent, "close");

console.log(`The bank paid: ${payments.join(", ")}`);
executor.disconnect();
bank.close();
