import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { canStartPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { verifyLog } from "../../src/audit/verify.ts";
import { openDatabase, openStore } from "../../src/store/open.ts";
import { openLog } from "../../src/store/open-log.ts";
import { allowed, expectLogged, gatesOn, read, restart, spend } from "./gates.ts";
import { count, event, fresh, hasPostgres, open, put, sql } from "./states.ts";

async function verified(state) {
  const source = await openLog({ state });
  return verifyLog(source).finally(() => source.close());
}

function countAndLog(transaction, key) {
  transaction.record(event());
  return count(transaction, key);
}

/** Runs `meanwhile` while another gate stands in the middle of its commit, holding its locks and its chain. */
async function whileStalled(state, key, meanwhile) {
  const [stalled, blocker] = [await open(state, { timeout: 30_000 }), await openDatabase(state)];
  await stalled.transact((t) => count(t, key));
  let commit: unknown;
  await blocker.transaction(async (query) => {
    await query("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM remit_entries FOR UPDATE");
    commit = stalled.transact((t) => countAndLog(t, key));
    const waiting = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
    await vi.waitUntil(async () => (await query(waiting)).length > 0, 20_000);
    await meanwhile();
  });
  await Promise.all([commit, blocker.close()]);
}

/** A relay to the database that can lose the answer to a commit, or fall silent. */
async function unreliable(state) {
  const { hostname, port } = new URL(state);
  const relay = { loseCommit: false, silent: false, url: "" };
  const server = createServer((client) => {
    const database = connect(Number(port || 5432), hostname);
    let losing = false;
    client.on("data", (bytes) => {
      losing = relay.loseCommit && bytes.includes("COMMIT\0");
      if (!relay.silent) database.write(bytes);
    });
    database.on("data", (bytes) => (losing ? client.destroy() : client.write(bytes)));
    client.on("error", () => {}).on("close", () => database.destroy());
    database.on("error", () => {}).on("close", () => client.destroy());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  relay.url = Object.assign(new URL(state), { host: `127.0.0.1:${server.address().port}` }).href;
  return relay;
}

describe.skipIf(!hasPostgres)("PostgreSQL", () => {
  it("takes its time from the database", async () => {
    const store = await open(await fresh.postgres());
    const trueTime = Date.now();
    const clock = vi.spyOn(Date, "now").mockReturnValue(0);
    const now = await store.transact((t) => t.now).finally(() => clock.mockRestore());
    expect(Math.abs(now - trueTime)).toBeLessThan(600_000);
  });

  it.each([
    ["off", "local"],
    ["remote_apply", "remote_apply"],
  ])("flushes each commit where synchronous_commit is %s", async (given, used) => {
    const url = new URL(await fresh.postgres());
    url.searchParams.set("options", `${url.searchParams.get("options") ?? ""} -csynchronous_commit=${given}`);
    await open(url.href);
    const database = await openDatabase(url.href);
    onTestFinished(() => database.close());
    expect(await database.transaction((query) => query("SHOW synchronous_commit"))).toEqual([
      { synchronous_commit: used },
    ]);
  });

  it("makes gates wait only for what they share, also with one caller", async () => {
    const state = await fresh.postgres();
    const other = await open(state, { timeout: 1500 });
    await whileStalled(state, "one budget", async () => {
      expect(await other.transact((t) => countAndLog(t, "another budget"))).toBe(1);
      await expect(other.transact((t) => count(t, "one budget"))).rejects.toThrow(/within|timeout/);
    });
    expect(await other.transact((t) => count(t, "one budget"))).toBe(3);
  });

  it("does not wait for what only absent facts would have made it write", async () => {
    const state = await fresh.postgres();
    const other = await open(state, { timeout: 1500 });
    await other.transact((t) => t.apply(put("run", "ann", "r1", "open")));
    await whileStalled(state, "census", async () => {
      expect(await other.transact((t) => t.get("run", "ann", "r1") ?? count(t, "census"))).toBe("open");
    });
  });

  it("never deadlocks or loses a count, in whatever order and number keys are used", async () => {
    const state = await fresh.postgres();
    const stores = await Promise.all([0, 1, 2, 3].map(() => open(state, { timeout: 30_000 })));
    const orders = [
      ["a", "b"],
      ["b", "a"],
      ["b", ...Array.from({ length: 700 }, (_, key) => `${key}`), "a"],
      ["a", "b"],
    ];
    await Promise.all(
      stores.map(async (store, index) => {
        for (let round = 0; round < 10; round++) {
          await store.transact((t) => {
            if (index === 3) t.list("counter", "ann");
            for (const key of orders[index]) count(t, key);
          });
        }
      }),
    );
    expect(await stores[0].transact((t) => [count(t, "a"), count(t, "b")])).toEqual([41, 41]);
  });

  it("notices a missing chain, with or without its head", async () => {
    const state = await fresh.postgres();
    const other = await open(state);
    await whileStalled(state, "a", () => other.transact((t) => countAndLog(t, "b")));
    expect(await verified(state)).toMatchObject({ heads: [{ chain: 1 }, { chain: 2 }], fault: undefined });
    await sql(state, "DELETE FROM remit_audit WHERE chain = 2");
    expect((await verified(state)).fault).toMatchObject({ chain: 2, seq: 1 });
    await sql(state, "DELETE FROM remit_chains WHERE chain = 2");
    expect((await verified(state)).fault.problem).toBe("chain 2 is missing from the store");
  });

  it("passes a log that grows while it is read, although the reader misses a late commit", async () => {
    const state = await fresh.postgres();
    const [store, source] = [await open(state), await openLog({ state })];
    onTestFinished(() => source.close());
    await store.transact(countAndLog);
    const growing = {
      heads: () => source.heads(),
      async *oldestFirst() {
        for (const _ of [2, 3]) await store.transact(countAndLog);
        for await (const lines of source.oldestFirst({})) yield lines.toSpliced(1, 1);
      },
    };
    expect(await verifyLog(growing)).toMatchObject({ records: 1, fault: undefined });
  });

  it("reuses one chain for processes that come one after another", async () => {
    const gates = gatesOn(await fresh.postgres());
    for (const _ of [1, 2, 3]) gates.decide([read()]);
    expect(gates.records().map(({ chain, seq }) => [chain, seq])).toEqual([
      [1, 1],
      [1, 2],
      [1, 3],
    ]);
  });

  it("goes on from the true head after a commit whose answer was lost", async () => {
    const state = await fresh.postgres();
    const relay = await unreliable(state);
    const store = await open(relay.url);
    const work = (t) => [countAndLog(t), t.nextExecution()];
    relay.loseCommit = true;
    await expect(store.transact(work)).rejects.toThrow();
    relay.loseCommit = false;
    expect(await store.transact(work)).toEqual([2, 2]);
    expect(await verified(state)).toMatchObject({ records: 2, fault: undefined });
  });

  it("gives up on a database that falls silent, and recovers", async () => {
    const relay = await unreliable(await fresh.postgres());
    const store = await open(relay.url, { timeout: 1500 });
    relay.silent = true;
    const outcomes = await Promise.allSettled([store.transact(count), store.transact(count)]);
    expect(outcomes.map(({ reason }) => reason.message)).toEqual(
      Array(2).fill("the database did not answer within 1500 ms."),
    );
    relay.silent = false;
    expect(await store.transact(count)).toBe(1);
  });

  it("refuses a newer schema, at the start and while running", async () => {
    const state = await fresh.postgres();
    const store = await open(state);
    await sql(state, "UPDATE remit_meta SET version = 99");
    await expect(store.transact(count)).rejects.toThrow("Upgrade Remit");
    await expect(openStore(state)).rejects.toThrow("Upgrade Remit");
  });

  it.each(["hunter2", "12/hunter2", "12#hunter2", "hun@ter2", "hunter2%"])(
    "never shows the password %j",
    async (password) => {
      const { host } = new URL(await fresh.postgres());
      const error = await openStore(`postgres://nobody:${password}@${host}/none`).catch((error) => error);
      expect(error).toMatchObject({ name: "UserError", message: expect.not.stringContaining("ter2") });
    },
  );

  it("takes over a SQLite state whole, after which the file decides nothing", async () => {
    const [file, url] = [await fresh.sqlite(), await fresh.postgres()];
    const gates = gatesOn(file, { budget: 3 });
    const withClaims = { ...restart(), caller: { id: "ann", claims: { a: 1 } } };
    const [first, , { approval }] = gates.decide([spend("1"), spend("2"), withClaims]);
    gates.approve(approval.id);
    const running = gates.start();
    await running.send(read());
    const [records, head] = [gates.records(), gates.run(["audit", "head"]).stdout.trim()];

    expect(JSON.parse(gates.run(["state", "move", "--to", url, "--json"]).stdout)).toMatchObject({
      calls: 3,
      records: 5,
    });
    expect(await running.send(spend())).toMatchObject({ code: "state_unavailable" });
    expect(gates.run(["decide"])).toMatchObject({ status: 2, stderr: expect.stringContaining("moved to postgres://") });
    expect(gates.run(["state", "move", "--to", url]).stderr).toContain("already moved");

    gates.env.REMIT_STATE = url;
    expect(gates.records()).toEqual(records);
    const result = { op: "result", execution: first.execution, ok: true, caller: { id: "ann" } };
    const replies = gates.decide([withClaims, spend(), spend(), result]);
    expect(replies.map(({ code }) => code)).toEqual(["approved", "allowed", "budget_exceeded", undefined]);
    expect(replies[0].execution).toBe("x4");
    expect(gates.run(["audit", "verify", "--head", head]).status).toBe(0);
  });

  it("moves nothing into a database that is in use, and leaves the file working", async () => {
    const [gates, url] = [gatesOn(await fresh.sqlite()), await fresh.postgres()];
    gates.decide([read()]);
    gates.decide([read()], "--state", url);
    expect(gates.run(["state", "move", "--to", url])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("already holds"),
    });
    expect(gates.decide([read()])).toMatchObject([{ code: "allowed" }]);
  });
});

it.skipIf(!canStartPostgres)("denies while the database is down, recovers alone, and loses nothing", async () => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const budget = 150;
  const gates = gatesOn(server.url, { budget });
  const [idle, ...busy] = Array.from({ length: 5 }, () => gates.start());
  // A gate that starts while the database is down exits, so all must be up before the first crash.
  await Promise.all([idle, ...busy].map((gate) => gate.send(read())));
  const replies = [];
  const load = busy.map(async (gate, number) => {
    while (replies.at(-1)?.code !== "budget_exceeded") {
      replies.push(await gate.send(spend(`${number}-${replies.length}`)));
      if (replies.at(-1).code === "state_unavailable") await setTimeout(20);
    }
  });
  for (const calls of [30, 80]) {
    while (allowed(replies).length < calls) await setTimeout(1);
    server.crash();
    const seen = replies.length;
    await vi.waitUntil(() => replies.slice(seen).some(({ code }) => code === "state_unavailable"), 20_000);
    server.start();
  }
  await Promise.all(load);
  expect(await idle.send(read("after"))).toMatchObject({ code: "allowed" });
  const records = gates.records();
  expectLogged(replies, records);
  expect(allowed(records).filter(({ tool }) => tool === "spend")).toHaveLength(budget);
});
