import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { compileSource } from "../../src/policy/source.ts";
import { ChildTransport } from "../../src/sources/mcp/child.ts";
import { defineRead } from "../../src/sources/sql/read-tool.ts";
import { Upstream } from "../../src/sources/upstream.ts";
import { open } from "../sources/open.ts";
import { httpServer } from "../sources/servers.ts";
import { scratchFolder } from "../support/cli.ts";
import { gateFor, policyWith } from "../support/gate.ts";
import { endsAt, list, MIB, MINUTE, SECOND, stopTheClock, text, withResolvers } from "./edges.ts";

const parameters = [{ name: "n", in: "query", schema: {} }];
const SPEC = { openapi: "3.1.0", paths: { "/get": { get: { operationId: "get", parameters } } } };
const failureOf = (work) =>
  work.then(
    () => undefined,
    ({ message }) => message,
  );

/** An API whose description is at /spec. `answer` gets the number that a call passed. */
async function api(answer, settings = {}) {
  const server = await httpServer(({ url }, response) =>
    url === "/spec" ? SPEC : answer(Number(url.split("=")[1]), response),
  );
  const opened = await open({ openapi: { spec: `${server.url}/spec`, url: server.url }, ...settings });
  const looks = () => server.seen.filter(({ url }) => url === "/spec").length;
  return { ...opened, looks };
}

describe("sizes", () => {
  test("a reply over HTTP: 8 MiB", async () => {
    const { call } = await api((size, response) => response.end(text(size)));
    expect((await call("get", { n: 8 * MIB })).result.content[0].text).toHaveLength(8 * MIB);
    expect(await failureOf(call("get", { n: 8 * MIB + 1 }))).toBe("it sent more than 8 MiB");
  });

  test("a description: 64 MiB, at a URL or in a file", async () => {
    const padded = Buffer.alloc(64 * MIB + 1, " ").fill(JSON.stringify(SPEC), 0, JSON.stringify(SPEC).length);
    const { url } = await httpServer((request, response) => response.end(padded.subarray(0, +request.url.slice(1))));
    expect(await failureOf(open({ openapi: `${url}/${64 * MIB}` }))).toBeUndefined();
    expect(await failureOf(open({ openapi: `${url}/${64 * MIB + 1}` }))).toContain("more than 64 MiB");
    const folder = scratchFolder({ "spec.json": "" });
    truncateSync(join(folder, "spec.json"), 64 * MIB + 1);
    expect(await failureOf(open({ openapi: "spec.json" }, folder))).toContain("larger than 64 MiB");
  });

  test("redirects: 5", async () => {
    const { call } = await api((left, response) =>
      left === 0 ? "arrived" : response.writeHead(307, { location: `/get?n=${left - 1}` }).end(),
    );
    expect((await call("get", { n: 5 })).value).toBe("arrived");
    expect(await failureOf(call("get", { n: 6 }))).toContain("a redirect that Remit does not follow");
  });

  test("a default selection: three levels", async () => {
    const sdl = "type Query { page: Page } type Page { count: Int, items: Page }";
    const folder = scratchFolder({ "schema.graphql": sdl });
    const { tools } = await open({ graphql: { url: "http://127.0.0.1:1", schema: "schema.graphql" } }, folder);
    expect(tools.page.call.document).toBe("query{page{count items{count items{count}}}}");
  });

  const condition = (value) => ({ column: "id", op: "in", value });
  test.each([
    ["conditions", 20, (size) => ({ where: list(size, () => condition([1])) })],
    ["values after `in`", 100, (size) => ({ where: [condition(list(size, Number))] })],
    ["`offset`", 1_000_000, (offset) => ({ offset })],
  ])("a table's read, %s: %i", (_, limit, args) => {
    const { schema } = defineRead({ name: "t", columns: [{ name: "id", type: "integer" }], limit: 100 });
    const { send } = gateFor(policyWith({ read: { class: "read", schema } }));
    const codes = [limit, limit + 1].map((size) => send({ tool: "read", arguments: args(size) }).code);
    expect(codes).toEqual(["allowed", "invalid_arguments"]);
  });
});

describe("a server that is a command", () => {
  /** It writes so many times what it is told to, and then answers. Gives all that was passed on, or the failure. */
  async function heard(output, times = 1) {
    const script = `readline.createInterface(process.stdin).on("line", (line) => {
      const { start, length, times } = JSON.parse(line).params;
      process.stdout.write((start.padEnd(length) + "\\n").repeat(times) + '{"id":1,"result":{}}\\n');
    })`;
    const transport = new ChildTransport({ command: process.execPath, args: ["-e", script], cwd: "/", log() {} });
    onTestFinished(() => transport.close());
    const { promise, resolve } = withResolvers();
    const messages = [];
    transport.onmessage = (message) => (message.id === 1 ? resolve(messages) : messages.push(message));
    transport.onclose = () => resolve(transport.failure?.message);
    await transport.start();
    await transport.send({ id: 1, method: "write", params: { ...output, times } });
    return promise;
  }

  test("a line: 8 MiB", async () => {
    expect(await heard({ start: "{}", length: 8 * MIB })).toEqual([{}]);
    expect(await heard({ start: "{}", length: 8 * MIB + 1 })).toBe("it sent more than 8 MiB");
  });

  test("output that answers nothing: 32 MiB, with 100 bytes for each line", async () => {
    stopTheClock();
    const lines = (length) => heard({ start: text(length), length }, 1024);
    expect(await lines(32 * 1024 - 100)).toEqual([]);
    expect(await lines(32 * 1024 - 99)).toBe("it flooded its output");
  });

  test.each([
    [false, "answered"],
    [true, "it flooded its output"],
  ])("an answer counts as such output only if its call was cancelled: %s", async (cancels, ending) => {
    stopTheClock();
    const script = `readline.createInterface(process.stdin).on("line", (line) => {
      if (JSON.parse(line).method !== "answer") return;
      for (const id of [1, 2, 3, 4, 5, 6]) console.log(JSON.stringify({ id, result: "a".repeat(${7 * MIB}) }));
    })`;
    const transport = new ChildTransport({ command: process.execPath, args: ["-e", script], cwd: "/", log() {} });
    onTestFinished(() => transport.close());
    const { promise, resolve } = withResolvers();
    transport.onmessage = ({ id }) => id === 6 && resolve("answered");
    transport.onclose = () => resolve(transport.failure?.message);
    await transport.start();
    for (const id of [1, 2, 3, 4, 5]) {
      await transport.send({ id, method: "wait" });
      if (cancels) await transport.send({ method: "notifications/cancelled", params: { requestId: id } });
    }
    await transport.send({ id: 6, method: "answer" });
    expect(await promise).toBe(ending);
  });

  test("progress: 200 updates a second", async () => {
    stopTheClock();
    expect(await heard({ start: '{"method":"notifications/progress"}' }, 201)).toHaveLength(200);
  });
});

describe("times", () => {
  test("a call: 55 seconds", async () => {
    const { promise: arrived, resolve } = withResolvers();
    const { call } = await api(() => void resolve());
    stopTheClock();
    const called = call("get");
    await arrived;
    expect(await endsAt(55 * SECOND, called)).toBe(true);
    expect(await failureOf(called)).toBe("it gave no answer within 55s");
  });

  test("a list waits 10 seconds for a source to start", async () => {
    const { promise: arrived, resolve } = withResolvers();
    const { url } = await httpServer(() => void resolve());
    const upstream = new Upstream(compileSource("s", { openapi: url }, []), new Map(), { warn() {} });
    onTestFinished(() => upstream.close());
    stopTheClock();
    const listed = upstream.absentFor({});
    await arrived;
    expect(await endsAt(10 * SECOND, listed)).toBe(true);
  });

  test("definitions are compared with the lock again after 5 minutes", async () => {
    const { call, looks } = await api(() => ({}));
    stopTheClock();
    const seen = [];
    for (const time of [0, 5 * MINUTE - 1, 1]) {
      vi.advanceTimersByTime(time);
      seen.push((await call("get")) && looks());
    }
    // The first look was that of `sync`.
    expect(seen).toEqual([2, 2, 3]);
  });
});

test("64 sessions with one source stay open, also after a burst of more", async () => {
  const { call, looks } = await api(() => ({}), { headers: { "X-Tenant": `\${caller.tenant}` } });
  async function isNew(tenant) {
    const before = looks();
    await call("get", {}, { tenant: `t${tenant}` });
    return looks() > before;
  }
  await Promise.all(list(70, isNew));
  await isNew(70);
  // Sessions 7 to 70 are left.
  expect([await isNew(7), await isNew(6)]).toEqual([false, true]);
});
