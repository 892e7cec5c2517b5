import { renameSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { schemaProblems } from "../../src/policy/schema/check.ts";
import { project } from "../gateway/client.ts";
import { hasPostgres, SQL_KINDS } from "../store/states.ts";
import { remit } from "../support/cli.ts";
import { open } from "./open.ts";
import { shopDatabase } from "./shop-database.ts";

describe.each(SQL_KINDS)("on %s", (kind) => {
  async function shop(settings = {}, more = {}) {
    const { url, run } = await shopDatabase(kind);
    const source = await open({ sql: { url, ...settings }, ...more });
    const read = async (args) => (await source.call("read_orders", args)).value;
    return { ...source, run, read, ids: async (args) => (await read(args)).rows.map(({ id }) => id) };
  }

  test("only listed tables and columns are offered, within the row limit", async () => {
    const { tools, read, skipped } = await shop({
      tables: { orders: ["id", "tenant"], staff: ["nme"], nope: ["a"] },
      limit: 2,
    });
    expect(Object.keys(tools)).toEqual(["read_orders"]);
    expect(skipped).toEqual({
      read_staff: 'there is no column "nme". Did you mean "name"?',
      read_nope: expect.stringContaining("no table"),
    });
    expect(schemaProblems(tools.read_orders.schema)).toEqual([]);
    expect(await read({ limit: 50 })).toEqual({
      rows: [
        { id: 1, tenant: "acme" },
        { id: 2, tenant: "globex" },
      ],
      more: true,
    });
    expect(await read({ offset: 3 })).toEqual({ rows: [{ id: "9007199254740993", tenant: "initech" }], more: false });
    await expect(read({ where: [{ column: "card", op: "like", value: "4%" }] })).rejects.toMatchObject({
      wasSent: false,
    });
  });

  test("filters narrow together, and a column may be named like an option", async () => {
    const { ids } = await shop();
    expect(await ids({ tenant: "acme", order_by: "total", descending: true })).toEqual([3, 1]);
    expect(await ids({ tenant: "acme", where: [{ column: "tenant", op: "in", value: ["globex"] }] })).toEqual([]);
    expect(
      await ids({
        where: [
          { column: "total", op: ">", value: 10.5 },
          { column: 'a"b', op: "is null" },
        ],
        _limit: 2,
      }),
    ).toEqual([2, 3]);
    expect(await ids({ limit: 2 })).toEqual([2]);
    expect(await ids({ id: "9007199254740993" })).toEqual(["9007199254740993"]);
    expect(await ids({ id: "9007199254740992" })).toEqual([]);
  });

  test("a value is never SQL", async () => {
    const { ids, read } = await shop();
    for (const tenant of ["' or '1'='1", "acme'; drop table orders; --", "%", "$1", "?"])
      expect(await ids({ tenant })).toEqual([]);
    await expect(read({ order_by: "1; drop table orders" })).rejects.toMatchObject({ wasSent: false });
    await expect(read({ where: [{ column: "id", op: "= 1 or 1 =", value: 1 }] })).rejects.toMatchObject({
      wasSent: false,
    });
    expect(await ids({})).toHaveLength(4);
  });

  test("a value is not cut short at a NUL", async () => {
    await expect((await shop()).read({ tenant: "acme\0x" })).rejects.toMatchObject({ wasSent: false });
  });

  test("a new column changes a tool that lists none, and no other", async () => {
    for (const [settings, absent] of [
      [{}, ["read_orders"]],
      [{ tables: { orders: ["id"] } }, []],
    ]) {
      const { run, upstream } = await shop(settings, { refresh: "0s" });
      await run("alter table orders add column ssn text");
      expect([...(await upstream.absentFor({}))]).toEqual(absent);
    }
  });

  test("rows past the size limit are refused", async () => {
    const { run, read } = await shop();
    await run(`update orders set card = ${kind === "postgres" ? "repeat('0', 3000000)" : "hex(zeroblob(1500000))"}`);
    await expect(read({})).rejects.toThrow("more than 8 MiB");
  });
});

test.runIf(hasPostgres)("PostgreSQL keeps decimals and dates as stored, and a view cannot write or hang", async () => {
  const { url, run } = await shopDatabase("postgres");
  await run(`
    create table typed as select 0.10::numeric(30, 20) as amount, date '2026-03-01' as day, '{"a":1}'::jsonb as json, 1 as r;
    create sequence counter;
    create view counting as select nextval('counter');
    create view slow as select pg_sleep(60)::text as nap;`);
  const { call } = await open({ sql: url, timeout: "3s" });
  expect((await call("read_typed", { day: "2026-03-01" })).value.rows).toEqual([
    { amount: "0.10000000000000000000", day: "2026-03-01", json: { a: 1 }, r: 1 },
  ]);
  expect((await call("read_counting")).result.content[0].text).toContain("read-only transaction");
  await expect(call("read_slow")).rejects.toThrow("no answer within 3s");
  expect((await call("read_staff")).value).toEqual({ rows: [], more: false });
});

test.runIf(hasPostgres)("a cancelled PostgreSQL query does not hold up the source's end", async () => {
  const { url, run } = await shopDatabase("postgres");
  await run("create view napping as select pg_sleep(600)::text as nap");
  const { upstream } = await open({ sql: url, timeout: "10m" });
  const client = new AbortController();
  const call = upstream.call({}, { name: "read_napping", arguments: {}, signal: client.signal });
  const naps = "select pid from pg_stat_activity where wait_event = 'PgSleep' and query like '%napping%'";
  await vi.waitUntil(async () => (await run(naps)).length > 0, 20_000);
  client.abort(new Error("cancelled"));
  await expect(call).rejects.toThrow("cancelled");
  await upstream.close();
  await run(naps.replace("pid", "pg_terminate_backend(pid)"));
});

test.runIf(hasPostgres)("a broken pattern tells nothing of another tenant's rows", async () => {
  const { url, run } = await shopDatabase("postgres");
  await run(`
    create table owners as select id, tenant from orders;
    create view cards as select owners.tenant, card from orders join owners using (id);`);
  const { call } = await open({ sql: url });
  const guess = (value) =>
    call("read_cards", { tenant: "acme", where: [{ column: "card", op: "like", value }] }).catch(String);
  expect(await guess("422\\")).toEqual(await guess("429\\"));
});

test("a SQLite file that is replaced is read anew", async () => {
  const [first, second] = [await shopDatabase("sqlite"), await shopDatabase("sqlite")];
  await second.run("insert into staff values ('ana')");
  const { call } = await open({ sql: first.url });
  expect((await call("read_staff")).value.rows).toEqual([]);
  renameSync(second.url, first.url);
  expect((await call("read_staff")).value.rows).toEqual([{ name: "ana" }]);
});

test("an endless SQLite query holds up no other, and ends at the timeout or when it is cancelled", async () => {
  const { url, run } = await shopDatabase("sqlite");
  await run("create view endless as with recursive n(i) as (select 1 union all select i from n) select max(i) from n");
  const { call, upstream } = await open({ sql: url });
  const client = new AbortController();
  const endless = () => upstream.call({}, { name: "read_endless", arguments: {}, signal: client.signal }).catch(String);
  const cancelled = [endless()];
  const many = await Promise.all(Array.from({ length: 8 }, () => call("read_orders", { id: 1 })));
  expect(many.map(({ value }) => value.rows.length)).toEqual(Array(8).fill(1));

  // These take every reader, so the next call can be answered only if cancelling ends them.
  cancelled.push(endless(), endless(), endless());
  const queued = call("read_staff");
  await new Promise(setImmediate);
  client.abort(new Error("cancelled"));
  expect(await Promise.all(cancelled)).toEqual(Array(4).fill("Error: cancelled"));
  expect((await queued).value.rows).toEqual([]);

  const hasty = await open({ sql: url, timeout: "1s" });
  await expect(hasty.call("read_endless")).rejects.toThrow("no answer within 1s");
});

test("a SQLite file that is missing is not created, and a mistaken address is not repeated", async () => {
  await expect(open({ sql: "missing.db" })).rejects.toThrow(/there is no file .*missing.db/);
  await expect(open({ sql: "host=db password=hunter2" })).rejects.toThrow(/^its address is neither[^=]*$/);
  await expect(open({ sql: "postgres://localhost:1/hunter2@127.0.0.1/shop" })).rejects.toThrow("percent-encode");
});

test("a column that returns withholds cannot be guessed through a filter", async () => {
  const tool = { class: "read", source: "db", pins: { tenant: "caller.tenant" }, returns: ["rows[*].id"] };
  const cwd = await project({
    sources: { db: { sql: (await shopDatabase("sqlite")).url } },
    tools: { read_orders: tool },
  });
  const like = (column) => ({ where: [{ column, op: "like", value: "4%" }] });
  const tries = [{ id: 1, order_by: "id", ...like("id") }, { card: "4111" }, { order_by: "card" }, like("card")];
  const input = tries.map((args) => JSON.stringify({ tool: "read_orders", arguments: args, caller: { tenant: "a" } }));
  const { stdout } = remit(["decide"], { cwd, input: input.join("\n") });
  expect(stdout.match(/(?<="code":")\w+/g)).toEqual(["allowed", ...Array(3).fill("invalid_arguments")]);
});
