import { createHmac } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../service/server.ts";
import { httpServer, unruly } from "../sources/servers.ts";
import { shopDatabase } from "../sources/shop-database.ts";
import { connect, project, SLOW, textOf, toolsFrom } from "./client.ts";

test("the gateway announces a pending action once, signed", async () => {
  const receiver = await httpServer(() => ({}));
  const folder = await project({
    sources: { s: { mcp: unruly() } },
    tools: toolsFrom("s", "ask", "write"),
    approvers: { op: { keys: [] } },
    approval: { by: ["op"] },
  });
  const env = { REMIT_WEBHOOK_SECRET: "a-secret-for-this-webhook-test" };
  const { call, client } = await connect("1.x", folder, { args: ["--webhook", receiver.url, "--wait", "0"], env });
  for (const _ of [1, 2]) expect(textOf(await call("write", { value: "private" }))).toContain("has not run");
  await vi.waitFor(() => expect(receiver.seen).not.toEqual([]), SLOW);
  await client.close();

  expect(receiver.seen).toHaveLength(1);
  const [{ headers, body }] = receiver.seen;
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  const signature = createHmac("sha256", env.REMIT_WEBHOOK_SECRET).update(signed).digest("base64");
  expect(headers["webhook-signature"]).toBe(`v1,${signature}`);
  expect(JSON.parse(body).data.tool).toBe("write");
  expect(body).not.toContain("private");
});

test.each(["policy.json", "other.json"])("the service reloads %s when only policy.lock.json changes", async (name) => {
  const folder = await project({ sources: { s: { mcp: unruly() } }, tools: toolsFrom("s", "read", "echo") });
  renameSync(join(folder, "policy.json"), join(folder, name));
  const { decide, stderr } = await serve({ folder, args: ["--policy", name] });
  const code = async () => (await decide({ tool: "echo", arguments: { value: 1 } })).code;
  expect(await code()).toBe("allowed");

  const file = join(folder, "policy.lock.json");
  const lock = JSON.parse(readFileSync(file, "utf8"));
  lock.sources.s.tools.echo.schema.properties.value = { type: "string" };
  writeFileSync(file, JSON.stringify(lock));
  await vi.waitFor(() => expect(stderr()).toContain("Reloaded"), SLOW);
  expect(await code()).toBe("invalid_arguments");
});

test.skipIf(process.platform !== "linux")("a SQLite query ends when its gateway is killed (needs /proc)", async () => {
  const { url, run } = await shopDatabase("sqlite");
  await run("create view endless as with recursive n(i) as (select 1 union all select i from n) select max(i) from n");
  const tools = toolsFrom("db", "read", "read_endless", "read_staff");
  const { call, client } = await connect("1.x", await project({ sources: { db: { sql: url } }, tools }));
  await call("read_staff");
  const gateway = client.transport.pid;
  const reader = Number(readFileSync(`/proc/${gateway}/task/${gateway}/children`, "utf8"));
  expect(reader).toBeGreaterThan(0);
  const stateOfReader = () => {
    try {
      return readFileSync(`/proc/${reader}/stat`, "utf8").split(") ")[1][0];
    } catch {
      return "Z";
    }
  };
  onTestFinished(() => stateOfReader() === "Z" || process.kill(reader, "SIGKILL"));

  await vi.waitUntil(() => stateOfReader() === "S", SLOW);
  call("read_endless").catch(() => {});
  await vi.waitUntil(() => stateOfReader() === "R", SLOW);
  process.kill(gateway, "SIGKILL");
  await vi.waitFor(() => expect(stateOfReader()).toBe("Z"), SLOW);
});

test("the gateway tells the operator when its caller has no tools", async () => {
  const folder = await project({ sources: { odd: { mcp: unruly() } }, tools: {} });
  const { names, stderr } = await connect("2.x modern", folder);
  expect(await names()).toEqual([]);
  await vi.waitFor(() => expect(stderr()).toContain("--caller"), SLOW);
});
