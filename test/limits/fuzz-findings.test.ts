// Inputs that stress/fuzz.mjs found, and files as people save them.

import { join } from "node:path";
import { expect, test } from "vitest";
import { formatRecord } from "../../src/audit/format.ts";
import { readLock } from "../../src/policy/lock.ts";
import { readClientConfig } from "../../src/sources/client-config.ts";
import { loadDescription } from "../../src/sources/openapi/document.ts";
import { HOSTS } from "../../src/surfaces/hooks/hosts/all.ts";
import { withHooks, withoutHooks } from "../../src/surfaces/hooks/install.ts";
import { evaluate } from "../eval/transcripts.ts";
import { open } from "../sources/open.ts";
import { httpServer } from "../sources/servers.ts";
import { scratchFolder } from "../support/cli.ts";
import { gateFor, load, policyWith } from "../support/gate.ts";

const excepting = (glob) =>
  policyWith({
    read: {
      class: "read",
      schema: { properties: { file: {} } },
      scope: { file: { path: { under: ["/srv"], except: [glob], resolve: false } } },
    },
  });

test.each([
  ["line break", "*a*b*c*\u2028d"],
  ["at most 4096", `*${"a".repeat(70_000)}`],
  ["Named classes", "**[a+[[:alpha*b*c*.pema:]]/**"],
  ["Named classes", "[[:upper:]]*"],
  ["Named classes", "*a*b*[[\u202e:]]*"],
  ["Ranges in braces", "{1..12}.log"],
  ["must run upwards", "app/[user-id]/**"],
  ["must run upwards", "[Z-a]*"],
  ["at most 4096", "[a-z]".repeat(32_000)],
])("a glob that cannot be matched is refused at load: %s", (problem, glob) => {
  expect(() => load(excepting(glob))).toThrow(problem);
});

test.each([
  ["?.key", "😀.key"],
  ["[!a].key", "😀.key"],
  ["*.key", "😀.key"],
  ["[!-a]-[0-9-]", "b--"],
  ["\\[my-app\\]", "[my-app]"],
])("%s excepts %s", (glob, name) => {
  const { send } = gateFor(excepting(glob));
  const codes = [name, "other"].map((file) => send({ tool: "read", arguments: { file: `/srv/${file}` } }).code);
  expect(codes).toEqual(["out_of_scope", "allowed"]);
});

test("a shell line that is too deep for the stack gets `else`, as any other past a limit does", () => {
  const scope = { line: { shell: { allow: ["echo"] }, else: "needs_approval" } };
  const { send } = gateFor(policyWith({ sh: { class: "read", schema: true, scope } }));
  const { decision, reason } = send({ tool: "sh", arguments: { line: `echo $((${"1|".repeat(50_000)}1))` } });
  expect([decision, reason]).toEqual(["needs_approval", expect.stringContaining("too complex")]);
});

// This took minutes, and so fails by the runner's own timeout.
test("a redirect of the longest descriptor is read in one pass", () => {
  const scope = { line: { shell: { allow: ["echo"] } } };
  const { send } = gateFor(policyWith({ sh: { class: "read", schema: true, scope } }));
  expect(send({ tool: "sh", arguments: { line: `echo ${"9".repeat(260_000)}>&1 (` } }).code).toBe("out_of_scope");
});

const NO_TEXT = { toString: 1 };

test("an object that JavaScript cannot turn into text is named in a refusal like any other", () => {
  expect(() => load(policyWith({ t: { class: "read", schema: { type: NO_TEXT } } }))).toThrow("not a JSON Schema type");
  const folder = scratchFolder({ "lock.json": { version: NO_TEXT, sources: {} } });
  expect(() => readLock(join(folder, "lock.json"))).toThrow('it has version {"toString":1}');
});

test("a record with fields of the wrong kind is still shown", () => {
  const record = { time: "t", type: "decision", decision: "deny", tool: NO_TEXT, approvers: 5, why: NO_TEXT };
  expect(formatRecord(record, (_, text) => text)).toContain('by=5  # {"toString":1}');
});

test.each([{ caller: { tenant: null } }, { code: NO_TEXT }, { decision: ["allow"] }])(
  "no check passes on a log with the field %j",
  async (field) => {
    const record = { v: 1, chain: 1, seq: 1, time: "t", prev: "", hash: "", type: "decision", decision: "deny" };
    expect((await evaluate([record, { ...record, ...field }])).tasks).toMatchObject([{ calls: 1, status: "unknown" }]);
  },
);

test.each([
  [{ cwd: {} }, 'its "cwd" is not text'],
  [{ args: [{ a: 1 }] }, 'its "args" is not a list of texts'],
  [{ env: { A: { secret: "s" } } }, 'its "env" is not an object of texts'],
  [{ env: ["A=1"] }, 'its "env" is not an object of texts'],
])("a client's server with %j is left out, and not garbled", async (more, why) => {
  const sound = { command: "b", args: [1, "--token=half-\ud800-a-pair"], env: null };
  const folder = scratchFolder({ "mcp.json": { mcpServers: { a: { command: "a", ...more }, b: sound } } });
  const { sources, notes } = await readClientConfig(join(folder, "mcp.json"), folder);
  expect(notes).toEqual([`"a" is left out: ${why}.`]);
  expect(sources.get("b").mcp.args).toEqual(["1", `--token=\${B_TOKEN}`]);
});

test("a secret that is typed beside a reference stays out of the policy", async () => {
  const ref = (name) => `\${${name}}`;
  const env = { DB: `postgres://u:typed-secret@${ref("HOST")}/d`, TOKEN: `typed-secret${ref("END")}` };
  const plain = { URL: `postgres://u:${ref("PW")}@h/d`, AUTH: `Bearer ${ref("T")}`, KEY: `${ref("DIR")}/keys/a.pem` };
  const folder = scratchFolder({ "mcp.json": { mcpServers: { a: { command: "a", env: { ...env, ...plain } } } } });
  const { sources } = await readClientConfig(join(folder, "mcp.json"), folder);
  expect(sources.get("a").mcp.env).toEqual({ DB: ref("DB"), TOKEN: ref("TOKEN"), ...plain });
});

test("secrets of one name are numbered", async () => {
  const args = Array(4).fill("--token=typed-secret");
  const folder = scratchFolder({ "mcp.json": { mcpServers: { a: { command: "a", args } } } });
  const { environment } = await readClientConfig(join(folder, "mcp.json"), folder);
  expect([...environment.keys()]).toEqual(["A_TOKEN", "A_A_TOKEN", "A_A_TOKEN_2", "A_A_TOKEN_3"]);
});

const described = (parameter) =>
  open(
    { openapi: "api.yaml" },
    scratchFolder({ "api.yaml": `openapi: 3.1.0\npaths: {/a: {get: {parameters: [${parameter}]}}}` }),
  );

test.each([
  ['{in: header, name: "a:b"}', '"a:b" cannot be the name of a header'],
  ['{in: cookie, name: "a; b"}', '"a; b" cannot be the name of a cookie'],
  ['{$ref: "#/100%"}', 'the $ref "#/100%" leads nowhere'],
  ["{in: query, name: a, schema: &s {items: *s}}", "it is nested too deeply"],
])("an operation with the parameter %s is skipped, with the cause", async (parameter, why) => {
  expect((await described(parameter)).skipped).toEqual({ get_a: why });
});

test("a description in JSON may have comments and trailing commas, and a mistake in it is placed", async () => {
  const opened = (text) => open({ openapi: "api.json" }, scratchFolder({ "api.json": text }));
  const { tools } = await opened('// Ours\n{"openapi": "3.1.0", "paths": {"/a": {"get": {},},},}');
  expect(Object.keys(tools)).toEqual(["get_a"]);
  await expect(opened('{"openapi": "3.1.0"\n "paths": {}}')).rejects.toThrow("comma before this, at line 2, column 2");
});

test("no path in a description takes a call, with its headers, out of the API's path", async () => {
  const { url, seen } = await httpServer(() => ({}));
  const spec = { openapi: "3.1.0", paths: { "/%2e./admin": { get: { operationId: "get" } } } };
  const { call } = await open({ openapi: { spec: "api.json", url: `${url}/v1` } }, scratchFolder({ "api.json": spec }));
  await expect(call("get")).rejects.toMatchObject({ message: "its path leads out of the API's own", wasSent: false });
  expect(seen).toEqual([]);
});

test("a search whose pattern expands past the limit is a refused call in a transcript", async () => {
  const content = [{ type: "tool_use", id: "c", name: "Glob", input: { pattern: "{1..99999}" } }];
  const session = { type: "assistant", message: { role: "assistant", content } };
  const policy = policyWith({ "coding.read": { class: "read", schema: true } });
  expect((await evaluate(session, {}, policy))["malformed-refused"]).toBe("unknown");
});

test("a YAML tag that Remit does not know is not read as a schema that takes anything", async () => {
  await expect(described("{in: query, name: a, schema: !include a.yaml}")).rejects.toThrow("Unresolved tag: !include");
});

test.each([
  ["type Query { a: B } input B { c: Int }", "Query.a must be Output Type"],
  [
    '{"__schema": {"types": [{"kind": "OBJECT", "name": "Q", "fields": 1, "interfaces": []}]}}',
    "its schema is damaged",
  ],
])("the GraphQL schema %s is refused, with the cause", async (schema, why) => {
  const source = { graphql: { url: "http://127.0.0.1:1", schema: "schema" } };
  await expect(open(source, scratchFolder({ schema }))).rejects.toThrow(why);
});

// Looking through all earlier names for each secret took minutes.
test("thousands of secrets of one name each get a variable", async () => {
  const args = Array.from({ length: 30_000 }, (_, index) => `--token=secret-${index}`);
  const folder = scratchFolder({ "config.json": { mcpServers: { a: { command: "a", args } } } });
  const { environment } = await readClientConfig(join(folder, "config.json"), folder);
  expect(environment.size).toBe(args.length);
});

test.each(['{ "hooks": { // mine\n} }', '{ "hooks": { "PreToolUse": [ /* mine */ ] } }'])(
  "taking the hooks out of %j keeps its comment",
  (settings) => {
    const removed = withoutHooks(withHooks(settings, "settings.json", HOSTS.claude, ["remit"]), "settings.json");
    expect([removed.includes("mine"), removed.includes("remit")]).toEqual([true, false]);
  },
);

test("a description whose $ref is no text is refused in plain words", async () => {
  const description = { openapi: "3.0.3", a: { $ref: "#/b" }, b: { $ref: { x: 1 } }, d: { $ref: "more.json" } };
  const read = async ({ pathname }) => (pathname === "/api.json" ? JSON.stringify(description) : "{}");
  await expect(loadDescription(new URL("file:///api.json"), read)).rejects.toThrow("must be a text");
});

test("a YAML line with thousands of mistakes is refused at the first, and is not quoted", async () => {
  const text = `openapi: 3.1.0\npaths:\n  /a: {}\n ${"{id}".repeat(2000)}\n`;
  await expect(open({ openapi: "api.yaml" }, scratchFolder({ "api.yaml": text }))).rejects.toThrow(
    /must start at the same column at line 4, column 1\.$/,
  );
});
