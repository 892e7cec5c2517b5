import { createHmac } from "node:crypto";
import { expect, test, vi } from "vitest";
import { httpServer } from "../sources/servers.ts";
import { POLICY, SLOW, serve } from "./server.ts";

const KEY = Buffer.from("thirty-two bytes of webhook key.");
const env = { REMIT_WEBHOOK_SECRET: `whsec_${KEY.toString("base64")}` };

test("a pending action is announced once, signed, with nothing beyond its target", async () => {
  const receiver = await httpServer(() => ({}));
  const scope = { note: { in: ["plain"], else: "needs_approval" } };
  const policy = { ...POLICY, tools: { ...POLICY.tools, restart: { ...POLICY.tools.restart, scope } } };
  const args = ["--webhook", receiver.url, "--inbox-url", "https://inbox.test"];
  const first = await serve({ policy, args, env });
  const second = await serve({ folder: first.folder, args, env });
  const call = {
    tool: "restart",
    arguments: { service: "`<!channel> & \u202e", note: "private-value" },
    caller: { id: "<@U1>", claims: { a: "private-claim" } },
  };
  const [{ approval }] = await first.decide([call, call, { tool: "confirm" }, { tool: "look" }]);
  expect(approval.why).toContain("private-value");
  expect((await second.decide(call)).approval.id).toBe(approval.id);
  await Promise.all([first.kill(), second.kill()]);

  expect(receiver.seen).toHaveLength(1);
  const [{ headers, body }] = receiver.seen;
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", KEY).update(signed).digest("base64")}`);
  expect(body).not.toContain("private-");
  const { data, text } = JSON.parse(body);
  const url = `https://inbox.test/#action=${approval.id}`;
  expect(data).toMatchObject({ url, target: { service: call.arguments.service } });
  expect(text.match(/<.*?>/g)).toEqual([`<${url}|Review it in the inbox>`]);
  expect(text).toContain('`{"service":"\\u0060&lt;!channel&gt; &amp; \\u202e"}`');
});

test("a failing webhook is tried again, is not followed elsewhere, and changes no verdict", async () => {
  const elsewhere = await httpServer(() => ({}));
  const statuses = [503, 307];
  const receiver = await httpServer((_, response) =>
    response.writeHead(statuses.shift(), { location: elsewhere.url }).end(),
  );
  const { decide, stderr } = await serve({ env: { ...env, REMIT_WEBHOOK_URL: `${receiver.url}/private-path` } });
  expect((await decide({ tool: "restart" })).decision).toBe("needs_approval");
  await vi.waitFor(() => expect(stderr()).toContain("status 307"), SLOW);
  expect([receiver.seen.length, elsewhere.seen.length]).toEqual([2, 0]);
  expect(stderr()).not.toContain("private-path");
});

test("a webhook that never answers fills a bounded queue", async () => {
  const silent = await httpServer(() => undefined);
  const { decide, send } = await serve({ args: ["--webhook", silent.url, "--state", "memory"], env });
  for (const half of [0, 1]) {
    const calls = Array.from({ length: 600 }, (_, n) => ({ tool: "restart", arguments: { half, n } }));
    expect((await decide(calls)).every(({ decision }) => decision === "needs_approval")).toBe(true);
  }
  expect(await (await send("/metrics")).text()).toMatch(/remit_webhooks_total\{result="dropped"\} 19\d\n/);
  silent.stop();
});

test("spans reach the collector with the GenAI names and no argument values", async () => {
  const collector = await httpServer((_, response) => response.end());
  const { decide, kill } = await serve({ args: ["--otel", collector.url] });
  const trace = "a-16-byte-trace!";
  const traceparent = `00-${Buffer.from(trace).toString("hex")}-0123456789abcdef-01`;
  await decide([{ tool: "restart", arguments: { service: "private-value" } }, { tool: "private-name" }], {
    traceparent,
  });
  await kill();
  expect(collector.seen.map(({ url }) => url)).toEqual(["/v1/traces"]);
  const [{ body }] = collector.seen;
  for (const part of ["execute_tool restart", "gen_ai.operation.name", "gen_ai.tool.name", "needs_approval", trace]) {
    expect(body).toContain(part);
  }
  expect(body).not.toContain("private-");
});
