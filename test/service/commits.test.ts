import { expect, onTestFinished, test, vi } from "vitest";
import { GroupedStore, openGroupedStore } from "../../src/store/grouped.ts";
import { openDatabase } from "../../src/store/open.ts";
import { LockSet, takeLocks } from "../../src/store/postgres/locks.ts";
import { count, fresh, hasPostgres, open, SQL_KINDS } from "../store/states.ts";
import { codes, serve } from "./server.ts";

test("work that arrives together shares a commit, and one failure is not the others'", async () => {
  const store = await open(await fresh.sqlite());
  const commits = vi.spyOn(store, "transact");
  const grouped = new GroupedStore(store);
  expect(await Promise.all([1, 2, 3].map(() => grouped.transact((t) => count(t))))).toEqual([1, 2, 3]);
  expect(commits).toHaveBeenCalledOnce();
  const failing = (t) => {
    throw new Error(`failed at ${count(t)}`);
  };
  const results = await Promise.allSettled([count, failing, count].map((work) => grouped.transact(work)));
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([4, "failed at 5", 5]);
});

test.each(SQL_KINDS)("two services on %s keep one budget", async (kind) => {
  const args = ["--state", await fresh[kind]()];
  const servers = await Promise.all([serve({ args }), serve({ args })]);
  const replies = await Promise.all(Array.from({ length: 60 }, (_, n) => servers[n % 2].decide({ tool: "scarce" })));
  expect(codes(replies).sort()).toEqual([...Array(2).fill("allowed"), ...Array(58).fill("budget_exceeded")]);
});

test.skipIf(!hasPostgres)("on PostgreSQL a caller does not wait behind a blocked one", async () => {
  const state = await fresh.postgres();
  const store = await openGroupedStore(state, { timeout: 60_000 });
  const blocker = await openDatabase(state);
  onTestFinished(() => Promise.all([store.close(), blocker.close()]));
  const countFor = (id) => store.transact((t) => count(t, "calls", id), false, { id });
  const locks = new LockSet();
  locks.addRead({ kind: "counter", owner: "ann" });
  const blocked = [];
  await blocker.transaction(async (query) => {
    await query(`SET LOCAL idle_in_transaction_session_timeout = 0; ${takeLocks(locks.plan())}`);
    let hasPassed = false;
    for (const expected of [1, 2]) {
      blocked.push(countFor("ann").finally(() => (hasPassed = true)));
      expect(await countFor("bo")).toBe(expected);
    }
    expect(hasPassed).toBe(false);
  });
  expect(await Promise.all(blocked)).toEqual([1, 2]);
});
