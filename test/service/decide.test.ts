import { once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test, vi } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";
import { policyWith } from "../support/gate.ts";
import { codes, POLICY, SLOW, serve, TOKEN } from "./server.ts";

test("a first start makes a private token, which it does not print and no path scope reaches", async () => {
  const read = { class: "read", schema: true, scope: { file: { path: { under: ["."] } } } };
  const server = await serve({ policy: policyWith({ read }), args: ["--token-file", "token"] });
  const file = join(server.folder, "token");
  const token = readFileSync(file, "utf8").trim();
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await server.nextLine()).toBe(`Made a service token in ${file}`);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const reads = [file, `${file}2`].map((path) => ({ tool: "read", arguments: { file: path } }));
  expect(codes(await server.decide(reads, { token }))).toEqual(["out_of_scope", "allowed"]);
  for (const wrong of ["", TOKEN, `${token}x`]) {
    for (const path of ["/v1/decide", "/access/v1/evaluation", "/access/v1/evaluations", "/mcp"]) {
      expect((await server.send(path, {}, { token: wrong })).status).toBe(401);
    }
    expect((await server.send("/metrics", undefined, { token: wrong })).status).toBe(401);
  }
});

test("it does not start with a weak or exposed token, half a JWT setting or an empty address", () => {
  const cwd = scratchFolder({ "policy.json": POLICY, empty: "", open: TOKEN });
  chmodSync(join(cwd, "open"), 0o644);
  for (const [flag, value, message] of [
    ["--token-file", "empty", "at least 16"],
    ["--token-file", "open", "chmod 600"],
    ["--jwt-issuer", "https://id.test", "--jwt-audience"],
    ["--host", "", "must be an address"],
  ]) {
    const { status, stderr } = remit(["serve", "--port", "0", flag, value], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  }
});

test("each bad item of a batch gets its own denial", async () => {
  const { decide, send } = await serve();
  const items = [
    '{"id":1,"tool":"look","arguments":{"a":"],\\"é\\\\"}}',
    '{"id":2,"tool":"look","arguments":{"a":1,"a":2}}',
    '{"id":3,"tool":"look","arguments":{"a":9007199254740993}}',
    "7",
    '{"id":5,"op":"tools"}',
  ];
  const expected = ["allowed", "invalid_request", "invalid_request", "invalid_request", "tools"];
  const replies = await decide(`\ufeff [${items.join(",\r\n")}]\n`);
  expect(codes(replies)).toEqual(expected);
  expect(replies[0].arguments).toEqual({ a: '],"é\\' });
  const lines = await send("/v1/decide", items.join("\r\n\r\n"), { "content-type": "application/x-ndjson" });
  expect(codes((await lines.text()).trim().split("\n").map(JSON.parse))).toEqual(expected);
  expect(codes(await Promise.all(items.map((item) => decide(item))))).toEqual(expected);
  const badBytes = Buffer.from('[{"tool":"\xff"},{"tool":"look"}]', "latin1");
  expect(codes(await decide(badBytes))).toEqual(["invalid_request", "allowed"]);
  expect(await decide("[ ]")).toEqual([]);
  for (const torn of ['[{"tool":"look"}', '[{"tool":"look"}] x'])
    expect((await send("/v1/decide", torn)).status).toBe(400);
  expect((await send("/v1/decide", Array(1001).fill({}))).status).toBe(413);
});

test("several lines without their content type are refused, with the header's name", async () => {
  const { decide } = await serve();
  const line = '{"tool":"look"}';
  const hint = "Content-Type: application/x-ndjson";
  for (const body of [`${line}\n${line}`, `\ufeff\r\n${line}\r\n\r\n${line}\r\n`]) {
    expect(await decide(body)).toMatchObject({ code: "invalid_request", reason: expect.stringContaining(hint) });
  }
  for (const body of ['{"tool":7}\n', '{"tool":7,\n"arguments":\n{}\n}', `${line} x`, ""]) {
    expect(await decide(body)).toMatchObject({ code: "invalid_request", reason: expect.not.stringContaining(hint) });
  }
  expect((await decide('{\n"tool":"look",\n"arguments":{}\n}\n')).code).toBe("allowed");
});

test("bodies, rates, hosts and origins are limited", async () => {
  const args = [
    "--max-body",
    "5000",
    "--rate",
    "20",
    "--allow-host",
    "gate.test",
    "--allow-origin",
    "https://app.test",
  ];
  const { send, url } = await serve({ args });
  const statusWith = async (headers, body = "{}") => {
    const sent = request(`${url}/v1/decide`, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
    return (await once(sent.end(body), "response"))[0].resume().statusCode;
  };
  expect(await statusWith({}, " ".repeat(5001))).toBe(413);
  expect(await statusWith({ "transfer-encoding": "chunked" }, " ".repeat(5001))).toBe(413);
  for (const host of ["other.test", "localhost.other.test", "127.0.0.1.test"])
    expect(await statusWith({ host })).toBe(403);
  for (const origin of ["https://other.test", "null", "http://127.0.0.1:1"])
    expect(await statusWith({ origin })).toBe(403);
  for (const headers of [{ host: "Gate.test:80" }, { origin: url }]) expect(await statusWith(headers)).toBe(200);
  const shared = await send("/v1/decide", Array(1000).fill({}), { origin: "https://app.test" });
  expect(shared.headers.get("access-control-allow-origin")).toBe("https://app.test");
  const limited = await send("/v1/decide", {});
  expect([limited.status, limited.headers.has("retry-after")]).toEqual([429, true]);
});

test("requests and replies fit the OpenAPI description, and metrics hold no name that a model chose", async () => {
  const { send, decide } = await serve();
  const ajv = new Ajv2020({ strict: false }).addSchema(await (await send("/openapi.json")).json(), "api");
  const ops = [
    { op: "tools" },
    { op: "user", text: "" },
    { op: "result", id: 1, ok: true },
    { op: "turn" },
    { op: "end" },
  ];
  for (const sent of [{ id: 1, tool: "look" }, { tool: "restart" }, { tool: "made_up" }, ...ops]) {
    expect(ajv.validate("api#/components/schemas/Request", sent)).toBe(true);
    expect(ajv.validate("api#/components/schemas/Reply", await decide(sent))).toBe(true);
  }
  const metrics = await (await send("/metrics")).text();
  expect(metrics).toContain('remit_decisions_total{tool="look",decision="allow",code="allowed"} 1\n');
  expect(metrics).toContain('remit_decisions_total{tool="",decision="deny",code="unknown_tool"} 1\n');
  expect(metrics).toContain('remit_decide_duration_seconds_bucket{le="+Inf"} 8\n');
  expect(metrics).not.toContain("made_up");
});

test("origins come from the user and result ops", async () => {
  const { decide } = await serve({
    policy: policyWith({
      contacts: { class: "read", vouches: { contact: ["[*].email"] } },
      mail: { class: "read", schema: true, scope: { to: { from: ["user", "contact"] } } },
    }),
  });
  const headers = { "remit-caller": '{"id":"ana"}', "remit-run": "r1" };
  await decide({ op: "user", text: "Write to bo@a.test please" }, headers);
  const { execution } = await decide({ tool: "contacts" }, headers);
  await decide({ op: "result", execution, ok: true, result: [{ email: "cy@a.test" }] }, headers);
  const mails = ["bo", "cy", "eve"].map((name) => ({ tool: "mail", arguments: { to: `${name}@a.test` } }));
  expect(codes(await decide(mails, headers))).toEqual(["allowed", "allowed", "out_of_scope"]);
  expect((await decide(mails[0], { ...headers, "remit-run": "r2" })).code).toBe("out_of_scope");
});

test("a changed policy takes over with the state kept, and a broken one does not", async () => {
  const withLimit = (calls) => JSON.stringify({ ...POLICY, budgets: [{ ...POLICY.budgets[0], limit: { calls } }] });
  // Laid out as Kubernetes mounts a ConfigMap.
  const folder = scratchFolder({ "v1/policy.json": withLimit(1) });
  const at = (name) => join(folder, name);
  symlinkSync("v1", at("data"));
  symlinkSync("data/policy.json", at("policy.json"));
  const { decide, send, stderr, child } = await serve({ folder, args: ["--state", "memory"] });
  const spendTwo = async () => codes(await decide([{ tool: "scarce" }, { tool: "scarce" }]));
  const reloads = (count) => vi.waitFor(() => expect(stderr().split("Reloaded")).toHaveLength(count + 1), SLOW);
  expect(await spendTwo()).toEqual(["allowed", "budget_exceeded"]);

  mkdirSync(at("v2"));
  writeFileSync(at("v2/policy.json"), withLimit(2));
  symlinkSync("v2", at("next"));
  renameSync(at("next"), at("data"));
  await reloads(1);
  expect(await spendTwo()).toEqual(["allowed", "budget_exceeded"]);

  writeFileSync(at("policy.json"), "{");
  await vi.waitFor(() => expect(stderr()).toContain("the previous one stays"), SLOW);
  expect(await (await send("/readyz")).json()).toEqual({ ready: true, state: "ok", policy: "stale" });
  expect((await decide({ tool: "look" })).code).toBe("allowed");

  writeFileSync(at("saved"), withLimit(3));
  renameSync(at("saved"), at("policy.json"));
  await reloads(2);
  expect(await spendTwo()).toEqual(["allowed", "budget_exceeded"]);
  child.kill("SIGHUP");
  await reloads(3);
  expect(await (await send("/metrics")).text()).toContain("remit_policy_stale 0");
});

test("SIGTERM lets a request under way finish", async () => {
  const { url, kill, send } = await serve();
  const headers = { authorization: `Bearer ${TOKEN}`, expect: "100-continue" };
  const slow = request(`${url}/v1/decide`, { method: "POST", headers });
  await once(slow, "continue");
  const ended = kill();
  await vi.waitFor(() => expect(send("/healthz")).rejects.toThrow(), SLOW);
  const [response] = await once(slow.end('{"tool":"look"}'), "response");
  expect(await json(response)).toMatchObject({ decision: "allow" });
  expect(await ended).toEqual({ status: 0, stderr: "" });
});
