import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { project, textOf, toolCall } from "../gateway/client.ts";
import { unruly } from "../sources/servers.ts";
import { issuer, SLOW, serve, TOKEN } from "./server.ts";

const ACCEPT = { accept: "application/json, text/event-stream", "content-type": "application/json" };

async function gateway() {
  const { args, sign } = await issuer();
  const folder = await project({
    sources: { s: { mcp: unruly() } },
    approval: { by: "host" },
    tools: { write: { class: "ask", source: "s" }, echo: { class: "read", source: "s", identity: true } },
    budgets: [{ id: "few", per: "run", tools: ["echo"], limit: { calls: 1 } }],
  });
  return { ...(await serve({ folder, args: args() })), sign };
}

async function connect(url, mode, token, headers = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: {} }, versionNegotiation: { mode } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  const requestInit = { headers: { authorization: `Bearer ${token}`, ...headers } };
  const transport = new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return {
    transport,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: async (name, args = {}) => textOf(await client.callTool({ name, arguments: args })),
  };
}

test.each(["legacy", { pin: "2026-07-28" }])("serves a client of the era %j, across a reload", async (mode) => {
  const { url, sign, folder, stderr, kill } = await gateway();
  expect(await (await connect(url, mode, TOKEN)).names()).toEqual(["write"]);
  const host = await connect(url, mode, TOKEN, { "remit-caller": '{"id":"bo"}' });
  const user = await connect(url, mode, await sign());
  expect(await user.names()).toEqual(["echo", "write"]);
  expect(await host.call("write", { value: 1 })).toBe('{"wrote":{"value":1}}');
  expect(await user.call("write", { value: 1 })).toContain("has not run");
  await user.call("echo");
  expect(await (await connect(url, mode, await sign())).call("echo")).toContain("budget_exceeded");
  expect(await host.call("echo")).not.toContain("budget_exceeded");

  const file = join(folder, "policy.json");
  const policy = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ ...policy, tools: { echo: policy.tools.echo } }));
  await vi.waitFor(() => expect(stderr()).toContain("Reloaded"), SLOW);
  expect(await host.names()).toEqual(["echo"]);
  expect(await host.call("write", { value: 2 })).toContain("unknown_tool");
  expect(await host.call("echo")).toContain("budget_exceeded");
  expect((await kill()).status).toBe(0);
});

test("in a session, a call ends when it is cancelled, its client leaves or the policy changes", async () => {
  const { url, send, folder, stderr } = await gateway();
  const { transport, call } = await connect(url, "legacy", TOKEN);
  const headers = { ...ACCEPT, authorization: `Bearer ${TOKEN}`, "mcp-session-id": transport.sessionId };
  const post = (message) => send("/mcp", { jsonrpc: "2.0", ...message }, headers);
  /** Starts a call, and reads as far as its question. */
  async function asked(id) {
    const events = (await post(toolCall(id, "write"))).body.pipeThrough(new TextDecoderStream()).values();
    return { events, question: JSON.parse((await events.next()).value.split("data: ")[1]) };
  }

  const cancelled = await asked("a");
  await post({ method: "notifications/cancelled", params: { requestId: "a" } });
  expect(await text(cancelled.events)).not.toContain('"result"');

  const left = await asked("b");
  await left.events.return();
  await call("write", { value: "kept" });
  await post({ id: left.question.id, result: { action: "accept" } });

  const overtaken = await asked("c");
  const file = join(folder, "policy.json");
  writeFileSync(file, readFileSync(file, "utf8").replace('"few"', '"fewer"'));
  await vi.waitFor(() => expect(stderr()).toContain("Reloaded"), SLOW);
  expect(await text(overtaken.events)).toContain("has not run");
  expect(readFileSync(join(folder, "calls.log"), "utf8")).toBe("write\n");
});

test("a 405 names each method of the path", async () => {
  const { url } = await serve();
  const { status, headers } = await fetch(`${url}/mcp`, {
    method: "PUT",
    headers: { authorization: `Bearer ${TOKEN}` },
  });
  expect([status, headers.get("allow")]).toEqual([405, "POST, GET, DELETE"]);
});

test("a session serves only its own caller, and bodies are read strictly", async () => {
  const { url, sign, send } = await gateway();
  const { transport } = await connect(url, "legacy", await sign());
  const statusOf = async (token, body) =>
    (await send("/mcp", body, { ...ACCEPT, token, "mcp-session-id": transport.sessionId })).status;
  const ping = { jsonrpc: "2.0", id: 9, method: "ping" };
  expect(await statusOf(await sign({ jti: "refreshed" }), ping)).toBe(200);
  for (const other of [TOKEN, await sign({ sub: "bo" }), await sign({ tenant: "other" })]) {
    expect(await statusOf(other, ping)).toBe(404);
  }
  expect(await statusOf(await sign(), [toolCall(1, "echo")])).toBe(400);
  expect(await statusOf(await sign(), JSON.stringify(toolCall(1, "echo")).replace("{}", '{"a":1,"a":2}'))).toBe(400);
});
