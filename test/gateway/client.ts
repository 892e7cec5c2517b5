import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CreateMessageRequestSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { REMIT, remit, scratchEnv, scratchFolder, startRemit } from "../support/cli.ts";

export const CLIENTS = ["1.x", "2.x legacy", "2.x modern"];
export const SLOW = { timeout: 30_000, interval: 100 };
const CLASSES = { read: { decision: "allow" }, write: { decision: "allow" }, ask: { decision: "needs_approval" } };

/** A synced folder whose policy gives anyone the tools that it names, unless it has grants of its own. */
export async function project(policy, files = {}, env = {}) {
  const grants = [{ to: "anyone", sources: Object.keys(policy.sources) }];
  const folder = scratchFolder({ "policy.json": { version: 1, classes: CLASSES, grants, ...policy }, ...files });
  expect(await startRemit(["sync"], { cwd: folder, env }).close()).toMatchObject({ status: 0 });
  return folder;
}

export const toolsFrom = (source, kind, ...names) =>
  Object.fromEntries(names.map((name) => [name, { class: kind, source }]));
export const where = (folder) => ["--policy", join(folder, "policy.json"), "--state", join(folder, "remit.db")];
export const textOf = (result) => result.content.map(({ text }) => text).join("\n");

export function auditOf(folder) {
  const { stdout } = remit(["audit", "--json", ...where(folder)]);
  return stdout
    .trim()
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** An official client, connected to `remit mcp`. `elicit` and `sample` answer the server's questions. */
export async function connect(kind, folder, { args = [], env = {}, elicit, sample } = {}) {
  const launch = {
    command: process.execPath,
    args: [REMIT, "mcp", ...where(folder), ...args],
    env: scratchEnv(env),
    stderr: "pipe",
  };
  const capabilities = { ...(elicit && { elicitation: {} }), ...(sample && { sampling: {} }) };
  const info = { name: "test", version: "1" };
  const isOld = kind === "1.x";
  const mode = kind === "2.x modern" ? { pin: "2026-07-28" } : "legacy";
  const client = isOld
    ? new ClientV1(info, { capabilities })
    : new Client(info, { capabilities, versionNegotiation: { mode } });
  if (elicit)
    client.setRequestHandler(isOld ? ElicitRequestSchema : "elicitation/create", ({ params }) => elicit(params));
  if (sample)
    client.setRequestHandler(isOld ? CreateMessageRequestSchema : "sampling/createMessage", ({ params }) =>
      sample(params),
    );
  const transport = isOld ? new StdioV1(launch) : new StdioClientTransport(launch);
  let stderr = "";
  transport.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return {
    client,
    stderr: () => stderr,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: (name, args = {}, options = {}) =>
      isOld
        ? client.callTool({ name, arguments: args }, undefined, options)
        : client.callTool({ name, arguments: args }, options),
  };
}

/** `remit mcp` with no client library, for messages that none would send. */
export function raw(folder, ...args) {
  const process = startRemit(["mcp", ...where(folder), ...args]);
  onTestFinished(() => process.kill());
  return process;
}

export const toolCall = (id, name, args = {}, more = {}) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args, ...more },
});
