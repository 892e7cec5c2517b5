import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { schemaProblems } from "../../src/policy/schema/check.ts";
import { scratchFolder } from "../support/cli.ts";
import { open } from "./open.ts";
import { httpServer } from "./servers.ts";

const SHOP = readFileSync(new URL("shop.yaml", import.meta.url), "utf8");
const TOKEN = "tok-9f8e7d6c5b4a";
const headers = { Authorization: `Bearer \${SHOP_TOKEN}`, "X-Tenant": `\${caller.tenant}` };
const acme = { tenant: "acme" };
vi.stubEnv("SHOP_TOKEN", TOKEN);

async function shop(answer = () => ({ ok: true }), more = {}) {
  const server = await httpServer((request, response) =>
    request.url === "/openapi.yaml" ? response.end(SHOP) : answer(request, response),
  );
  const source = await open({ openapi: `${server.url}/openapi.yaml`, headers, ...more });
  return { ...source, server, last: () => server.seen.at(-1) };
}

function described(document, files = {}) {
  const spec = { openapi: "3.1.0", servers: [{ url: "http://127.0.0.1:1" }], ...document };
  return open({ openapi: "api.json" }, scratchFolder({ "api.json": spec, ...files }));
}
const posting = (schema) => ({
  "/x": { post: { operationId: "x", requestBody: { content: { "application/json": { schema } } } } },
});

describe("definitions", () => {
  test("a body's fields become arguments, in JSON Schema", async () => {
    const { tools, skipped } = await shop();
    expect(Object.keys(tools).sort().join()).toBe(
      "createOrder,delete_orders_id,getOrder,listOrders,logIn,replaceOrder",
    );
    expect(skipped).toEqual({ upload: 'its body is "image/png", which Remit cannot send' });
    const part = { type: "object", properties: { parts: { type: "array", items: { $ref: "#/$defs/Part" } } } };
    expect(tools.createOrder.schema).toEqual({
      type: "object",
      properties: { amount: { type: "number", exclusiveMinimum: 0 }, note: { type: ["string", "null"] }, part },
      required: ["amount"],
      $defs: { Part: part },
    });
    expect(Object.keys(tools.replaceOrder.schema.properties)).toEqual(["id", "body"]);
    expect(Object.values(tools).flatMap(({ schema }) => schemaProblems(schema))).toEqual([]);
  });

  test("a header that the policy sets is no argument", async () => {
    const names = Object.keys((await shop()).tools.listOrders.schema.properties);
    expect(names.filter((name) => /^[XA]/.test(name))).toEqual(["X-Note"]);
  });

  test("references to other files are followed, and to other hosts are not", async () => {
    const files = { "parts/order.yaml": "properties:\n  n: { $ref: 'n.json' }", "parts/n.json": { type: "integer" } };
    const { tools } = await described({ paths: posting({ $ref: "parts/order.yaml" }) }, files);
    expect(tools.x.schema.properties).toEqual({ n: { type: "integer" } });
    const other = await httpServer(() => ({}));
    await expect(described({ paths: posting({ $ref: `${other.url}/x.json` }) })).rejects.toThrow(/another host/);
    expect(other.seen).toEqual([]);
  });

  test("another file is read from any folder, with what it merges in", async () => {
    const spec = { openapi: "3.0.0", paths: posting({ $ref: "order.yaml#/order" }) };
    const order = "base: &base { properties: { n: { type: integer } } }\norder: { <<: *base }";
    const folder = scratchFolder({ "my api #1/api.json": spec, "my api #1/order.yaml": order });
    const { tools } = await open({ openapi: "my api #1/api.json" }, folder);
    expect(tools.x.schema.properties).toEqual({ n: { type: "integer" } });
  });

  test.each(["\r\n", "\r"])("YAML whose lines end in %j gives the same tools", async (ending) => {
    const toolsIn = async (text) => (await open({ openapi: "api.yaml" }, scratchFolder({ "api.yaml": text }))).tools;
    const clean = SHOP.replace(/^servers:.*(\n .*)*/m, "servers: [{ url: 'http://127.0.0.1:1' }]");
    expect(await toolsIn(clean.replaceAll("\n", ending))).toEqual(await toolsIn(clean));
  });

  test("references that double at each level stay small", async () => {
    const next = (level) => ({ $ref: `#/components/schemas/${level + 1}` });
    const schemas = Array.from({ length: 40 }, (_, level) => ({ properties: { a: next(level), b: next(level) } }));
    const { tools } = await described({ paths: posting(next(-1)), components: { schemas: { ...schemas, 40: {} } } });
    expect(JSON.stringify(tools.x).length).toBeLessThan(50_000);
    expect(schemaProblems(tools.x.schema)).toEqual([]);
  });

  test("a broken or repeated operation is skipped alone", async () => {
    const paths = {
      ...posting({ $ref: "#/nowhere" }),
      "/a": { get: { operationId: "a" }, put: { operationId: "a" }, head: {} },
    };
    const { tools, skipped } = await described({ paths });
    expect([Object.keys(tools), Object.keys(skipped)]).toEqual([["head_a"], ["x", "a"]]);
  });

  test("Swagger 2.0 is named as the cause", async () => {
    await expect(described({ swagger: "2.0" })).rejects.toThrow(/Swagger 2.0/);
  });
});

describe("calls", () => {
  test("each parameter is written in its style", async () => {
    const { call, last } = await shop();
    const args = {
      status: ["a", "b"],
      ids: ["1,2", "3"],
      range: { gte: 1 },
      filter: { q: "x" },
      "X-Note": "hi",
      theme: "a; b=c",
    };
    await call("listOrders", args, acme);
    expect(last().url).toBe("/v1/orders?status=a&status=b&ids=1%2C2,3&range%5Bgte%5D=1&q=x");
    expect(last().headers).toMatchObject({
      "x-note": "hi",
      cookie: "theme=a%3B%20b%3Dc",
      authorization: `Bearer ${TOKEN}`,
    });
    await call("createOrder", { amount: 5, note: null }, acme);
    expect(last()).toMatchObject({ method: "POST", body: '{"amount":5,"note":null}' });
    await call("logIn", { user: "a&admin=1" }, acme);
    expect(last().body).toBe("user=a%26admin%3D1");
  });

  test("text that no URL can hold is known not to have been sent", async () => {
    const { call } = await shop();
    await expect(call("getOrder", { id: "\ud800" }, acme)).rejects.toMatchObject({ wasSent: false });
    await expect(call("listOrders", { tenant: "\ud800" }, acme)).rejects.toMatchObject({ wasSent: false });
  });

  test("any text stays one path segment and one query value, or is not sent", async () => {
    const { call, last } = await shop();
    const unit = fc.constantFrom(..."./\\?#&=%;{} \né", "..", "%2e", "a");
    const property = fc.asyncProperty(fc.string({ unit, minLength: 1, maxLength: 6 }), async (text) => {
      await call("listOrders", { tenant: text }, acme);
      expect([...new URL(last().url, "http://h").searchParams]).toEqual([["tenant", text]]);
      const failure = await call("getOrder", { id: text }, acme).then(
        () => undefined,
        (error) => error,
      );
      if (failure) expect([failure.wasSent, text.includes(".")]).toEqual([false, true]);
      else expect(last().url.split("/").map(decodeURIComponent)).toEqual(["", "v1", "orders", text]);
    });
    await fc.assert(property, { seed: 5, numRuns: 100 });
  });

  test.each([
    ["getOrder", { id: ".." }, acme],
    ["getOrder", { id: "a/../../admin" }, acme],
    ["getOrder", { id: "" }, acme],
    ["listOrders", { "X-Note": "a\r\nX-Admin: 1" }, acme],
    ["listOrders", { tenant: "acme", filter: { Tenant: "other" } }, acme],
    ["listOrders", { tenant: "acme", filter: { "tenant[]": "other" } }, acme],
    ["listOrders", {}, { tenant: "acme " }],
    ["listOrders", {}, { tenant: "a\nb" }],
    ["listOrders", {}, {}],
  ])("%s with %j for %j is not sent", async (name, args, caller) => {
    const { call, server } = await shop();
    await expect(call(name, args, caller)).rejects.toMatchObject({ wasSent: false });
    expect(server.seen.filter(({ url }) => url.startsWith("/v1"))).toEqual([]);
  });

  test("a secret goes neither to the description's host, nor along a redirect, nor back to the model", async () => {
    const other = await httpServer(() => ({}));
    const { call, server } = await shop(({ url, headers }, response) => {
      if (url.endsWith("/away")) return response.writeHead(307, { location: other.url }).end();
      if (url.endsWith("/moved")) return response.writeHead(301, { location: "/v1/orders/7" }).end();
      return { echo: headers.authorization };
    });
    await expect(call("getOrder", { id: "away" }, acme)).rejects.toThrow(/redirect/);
    expect((await call("getOrder", { id: "moved" }, acme)).value).toEqual({ echo: "Bearer [redacted]" });
    expect(other.seen).toEqual([]);
    expect(server.seen.filter(({ url, headers }) => url === "/openapi.yaml" && headers.authorization)).toEqual([]);
  });

  test("a 64-bit id is not rounded, and an error status is an error", async () => {
    const { call } = await shop(({ url }, response) =>
      url.endsWith("/big")
        ? response.end('{"id":9007199254740993,"s":"12345678901234567"}')
        : response.writeHead(404).end("no"),
    );
    expect((await call("getOrder", { id: "big" }, acme)).value).toEqual({
      id: "9007199254740993",
      s: "12345678901234567",
    });
    expect((await call("getOrder", { id: "x" }, acme)).result).toEqual({
      content: [{ type: "text", text: "HTTP 404 Not Found: no" }],
      isError: true,
    });
  });

  test("a server that floods, drops the line or is gone fails once, and says whether the call left", async () => {
    const { call, server } = await shop(({ method }, response) =>
      method === "POST" ? void response.destroy() : response.end("x".repeat(9 * 2 ** 20)),
    );
    await expect(call("listOrders", {}, acme)).rejects.toThrow("it sent more than 8 MiB");
    await expect(call("createOrder", { amount: 1 }, acme)).rejects.toMatchObject({ wasSent: true });
    expect(server.seen.filter(({ method }) => method === "POST")).toHaveLength(1);
    server.stop();
    await vi.waitFor(() => expect(call("createOrder", { amount: 1 }, acme)).rejects.toMatchObject({ wasSent: false }));
  });
});
