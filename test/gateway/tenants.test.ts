import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { Gate } from "../../src/gate/gate.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { openStore } from "../../src/store/open.ts";
import { Gateway } from "../../src/surfaces/mcp/gateway.ts";
import { graphqlShop } from "../sources/graphql-shop.ts";
import { httpServer } from "../sources/servers.ts";
import { shopDatabase } from "../sources/shop-database.ts";
import { SQL_KINDS } from "../store/states.ts";
import { project } from "./client.ts";

const TOKEN = "tok-5c4b3a2f1e0d";

test("two tenants at once each get their own rows and headers, and nothing shared changes", async () => {
  const api = await httpServer(({ headers }) => ({ tenant: headers["x-tenant"], auth: headers.authorization }));
  const database = await shopDatabase(SQL_KINDS.at(-1));
  const env = { API_TOKEN: TOKEN, DATABASE_URL: database.url };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const headers = { Authorization: `Bearer \${API_TOKEN}`, "X-Tenant": `\${caller.tenant}` };
  const folder = await project(
    {
      sources: {
        api: { openapi: { spec: "shop.yaml", url: api.url }, headers },
        graph: { graphql: (await graphqlShop()).url, headers, identity: true },
        db: { sql: { url: `\${DATABASE_URL}`, tables: { orders: ["id", "tenant"] } } },
      },
      tools: {
        getOrder: { class: "read", source: "api" },
        order: { class: "read", source: "graph" },
        read_orders: { class: "read", source: "db", pins: { tenant: "caller.tenant" } },
      },
    },
    { "shop.yaml": readFileSync(new URL("../sources/shop.yaml", import.meta.url), "utf8") },
    env,
  );
  const loaded = loadPolicy(join(folder, "policy.json"));
  const shared = () => JSON.stringify([loaded.document, [...loaded.links.routes]]);
  const before = shared();
  const gate = new Gate(loaded.policy, await openStore("memory", { auditFile: join(folder, "audit.log") }));
  const warnings = [];
  const gateway = new Gateway(gate, loaded, { warn: (line) => warnings.push(line) });
  onTestFinished(() => gateway.close());

  async function clientFor(caller) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await gateway.server(caller, "run").connect(far);
    const client = new Client({ name: "test", version: "1" });
    await client.connect(near);
    return client;
  }
  const names = async (caller) => (await (await clientFor(caller)).listTools()).tools.map(({ name }) => name);
  expect(await names({ id: "ana" })).toEqual([]);
  expect(await names({ tenant: "acme" })).toEqual(["getOrder", "read_orders"]);

  const turns = Object.entries({ acme: [1, 3], globex: [2] }).map(async ([tenant, ids]) => {
    const client = await clientFor({ id: "ana", tenant });
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    const turn = () =>
      Promise.all([call("getOrder", { id: "1" }), call("order", { id: "1" }), call("read_orders", {})]);
    for (const replies of await Promise.all(Array.from({ length: 20 }, turn))) {
      expect(replies).toEqual([
        { tenant, auth: "Bearer [redacted]" },
        { id: "1", tenant, total: 5 },
        { rows: ids.map((id) => ({ id, tenant })), more: false },
      ]);
    }
  });
  await Promise.all(turns);

  await gate.close();
  expect([shared(), warnings]).toEqual([before, []]);
  expect(api.seen[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  for (const file of ["policy.lock.json", "audit.log"]) {
    for (const secret of Object.values(env)) expect(readFileSync(join(folder, file), "utf8")).not.toContain(secret);
  }
});
