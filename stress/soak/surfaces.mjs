// Starts each command as a user would, with Node's own settings. `begin` gives a conversation and the way to send it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { callerOf, mcpConversation, wireConversation } from "./traffic.mjs";

const REMIT = ["--require", join(import.meta.dirname, "probe.cjs"), "dist/remit.cjs"];
/** An action that nobody answers is left pending at once. */
const NO_WAIT = ["--wait", "0s"];
const lineOf = (request) => (typeof request === "string" ? request : JSON.stringify(request));

function start(cwd, args, env) {
  const options = { cwd, env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn(process.execPath, [...REMIT, ...args], options);
  process.once("exit", () => child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return { child, pid: child.pid, nextLine: async () => (await lines.next()).value, closed: once(child, "close") };
}

function decide(folder, args) {
  const { child, pid, nextLine, closed } = start(folder, ["decide", ...args]);
  async function send(request) {
    // The lines of one round go in one write.
    child.stdin.cork();
    child.stdin.write(`${lineOf(request)}\n`);
    process.nextTick(() => child.stdin.uncork());
    return JSON.parse(await nextLine());
  }
  return {
    pid,
    begin: (n) => ({ steps: wireConversation(n, join(folder, "work")), send }),
    close: () => child.stdin.end() && closed,
  };
}

/** Mostly the wire, in each form of body. Every fourth conversation is an MCP client of its own, of either era. */
async function serve(folder, args) {
  const token = randomUUID();
  const flags = ["serve", "--port", "0", ...NO_WAIT, ...args];
  const { child, pid, nextLine, closed } = start(folder, flags, { REMIT_TOKEN: token });
  const url = (await nextLine()).split(" ").at(-1);
  const authorization = `Bearer ${token}`;
  const ask = async (path, headers, body) =>
    (await fetch(url + path, { method: body ? "POST" : "GET", headers: { authorization, ...headers }, body })).text();

  async function beginMcp(n) {
    const isModern = n % 8 === 0;
    const named = { "remit-caller": JSON.stringify(callerOf(n)), ...(isModern && { "remit-run": `run-${n}` }) };
    const requestInit = { headers: { authorization, ...named } };
    const transport = new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit });
    const { client, send } = await connect(transport, isModern ? { pin: "2026-07-28" } : "legacy");
    async function end() {
      await (isModern ? ask("/v1/decide", named, '{"op":"end"}') : transport.terminateSession());
      await client.close();
    }
    return { steps: mcpConversation(n), send, end };
  }

  async function begin(n) {
    if (n % 4 === 0) return beginMcp(n);
    await Promise.all([ask("/metrics"), ask("/readyz"), ask("/v1/decide", { authorization: `Bearer ${n}` }, "{}")]);
    const headers = n % 4 === 1 ? { "content-type": "application/x-ndjson" } : {};
    const send = async (request) => JSON.parse(await ask("/v1/decide", headers, lineOf(request)));
    return { steps: wireConversation(n, join(folder, "work")), send };
  }
  return { pid, begin, close: () => child.kill() && closed };
}

/** One client, and so one run, for the whole soak. */
async function mcp(cwd, args) {
  const flags = ["mcp", "--caller", JSON.stringify(callerOf(0)), ...NO_WAIT, ...args];
  const launch = { command: process.execPath, args: [...REMIT, ...flags], cwd, stderr: "ignore" };
  const transport = new StdioClientTransport(launch);
  const { client, send } = await connect(transport, "legacy");
  return { pid: transport.pid, begin: (n) => ({ steps: mcpConversation(n), send }), close: () => client.close() };
}

async function connect(transport, mode) {
  const options = { capabilities: { elicitation: {} }, versionNegotiation: { mode } };
  const client = new Client({ name: "soak", version: "1" }, options);
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  await client.connect(transport);
  const send = async (call) =>
    call === "list" ? client.listTools() : (await client.callTool(call))._meta["dev.remit/decision"];
  return { client, send };
}

export const SURFACES = { decide, serve, mcp };
