import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { EVICTABLE } from "../../src/core/state.ts";
import { openDatabase, openStore } from "../../src/store/open.ts";
import { isSafeVersion, sqliteDriver } from "../../src/store/sqlite/driver.ts";
import { parseLines, REMIT, scratchEnv, scratchFolder } from "../support/cli.ts";
import { allowed, expectLogged, gatesOn, ndjson, read, spend } from "./gates.ts";
import { count, fresh, open, put, sql } from "./states.ts";

const modeOf = (path) => statSync(path).mode & 0o777;

it("uses no SQLite that can lose a commit at a checkpoint", async () => {
  expect([undefined, "3.9.9", "3.50.4", "3.51.2"].filter((version) => isSafeVersion(version))).toEqual([]);
  const [{ version }] = await sql((await open(await fresh.sqlite())).location, "SELECT sqlite_version() AS version");
  expect([version, "3.51.3", "3.53.0", "3.100.0", "4.0.0"].filter((one) => !isSafeVersion(one))).toEqual([]);
});

it.each([0, 1, 32, 33, 100])("finds each of %i answers in a batch that looks for many", async (answers) => {
  const store = await open(await fresh.sqlite());
  const keys = Array.from({ length: 100 }, (_, index) => `${index}`);
  store.transact((t) => keys.slice(100 - answers).map((key) => t.apply(put("answered", "ann", key, key))));
  const found = store.transact((t) => keys.flatMap((key) => t.get("answered", "ann", key) ?? []));
  expect(found).toEqual(keys.slice(100 - answers));
});

describe("opening a SQLite state", () => {
  it("keeps the default state private to its owner, and prints no warning", () => {
    const home = scratchFolder();
    const folder = join(home, "state/remit");
    const gates = gatesOn(undefined);
    gates.env.HOME = home;
    expect(gates.run(["decide", "--state", join(folder, "remit.db")], ndjson([read()])).stderr).toBe("");
    expect([modeOf(folder), modeOf(join(folder, "remit.db"))]).toEqual([0o700, 0o600]);
    expect(gates.records()).toHaveLength(1);
  });

  it("keeps the files beside it private too", async () => {
    const store = await open(await fresh.sqlite());
    store.transact(count);
    const folder = dirname(store.location);
    for (const name of readdirSync(folder)) {
      expect(store.files).toContain(join(folder, name));
      expect(modeOf(join(folder, name))).toBe(0o600);
    }
  });

  const spoil = {
    "another program's database": (path) => {
      const database = new (sqliteDriver().DatabaseSync)(path);
      database.exec("CREATE TABLE notes (text)");
      database.close();
    },
    "Upgrade Remit": async (path) => {
      await (await openStore(path)).close();
      await sql(path, "PRAGMA user_version = 99");
    },
    "not a database": (path) => writeFileSync(path, "my notes\n".repeat(200)),
    malformed: (path) => {
      gatesOn(path).decide([read()]);
      writeFileSync(path, readFileSync(path).fill(0x55, 200));
    },
  };

  it.each(Object.keys(spoil))("refuses a file with the words %j, and leaves it as it was", async (words) => {
    const path = await fresh.sqlite();
    await spoil[words](path);
    const before = readFileSync(path);
    const outcome = gatesOn(path).run(["decide"], ndjson([read()]));
    expect(outcome).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  it.each([
    ["missing/folder/remit.db", "does not exist"],
    [".", "Cannot open the state"],
    ["", "must be"],
    [":memory:", "must be"],
    ["file:remit.db", "must be"],
    ["mysql://ann:hunter2@localhost/x", /^The state must be [^2]*$/],
  ])("refuses %j", async (state, message) => {
    await expect(openStore(state)).rejects.toThrow(message);
  });
});

describe("a SQLite state in trouble", () => {
  it("gives up on a lock that is held too long, and works once it is free", async () => {
    const state = await fresh.sqlite();
    const store = await open(state, { timeout: 50 });
    const holder = await openDatabase(state);
    await holder.transaction(async () => expect(() => store.transact(count)).toThrow("held its lock"));
    await holder.close();
    expect(store.transact(count)).toBe(1);
  });

  it("allows nothing on a counter that it cannot read", async () => {
    const gates = gatesOn(await fresh.sqlite());
    gates.decide([spend()]);
    await sql(gates.env.REMIT_STATE, "UPDATE remit_entries SET value = '{' WHERE kind = 'counter'");
    expect(gates.decide([spend()])).toMatchObject([{ code: "state_unavailable" }]);
  });

  it.skipIf(process.platform === "win32").each([
    ["the state", []],
    ["an audit file", ["--audit", "audit.log"]],
  ])("denies once %s cannot grow, and damages nothing", async (_, args) => {
    const gates = gatesOn(args.length > 0 ? "memory" : await fresh.sqlite());
    const input = ndjson(Array.from({ length: 12_000 }, (_, index) => read(`r${index}`)));
    const limited = spawnSync(
      "sh",
      ["-c", 'ulimit -f 4000; exec "$@"', "sh", process.execPath, REMIT, "decide", ...args],
      {
        cwd: gates.cwd,
        env: scratchEnv(gates.env),
        input,
        encoding: "utf8",
        maxBuffer: 2 ** 30,
      },
    );
    const replies = parseLines(limited.stdout);
    expect(replies).toHaveLength(12_000);
    expect(new Set(replies.map(({ code }) => code))).toEqual(new Set(["allowed", "state_unavailable"]));
    const records = gates.records(...args);
    expectLogged(replies, records);
    expect(records).toHaveLength(allowed(replies).length);
    expect(gates.decide([read()], ...args)).toMatchObject([{ code: "allowed" }]);
  });

  it.skipIf(process.getuid?.() === 0)("allows nothing on a read-only file (root can write to any)", async () => {
    const state = await fresh.sqlite();
    const gates = gatesOn(state);
    gates.decide([read()]);
    chmodSync(state, 0o400);
    const before = readFileSync(state);
    expect(gates.run(["decide"], ndjson([read()]))).toMatchObject({ status: 2, stdout: "" });
    expect(gates.records()).toHaveLength(1);
    expect(readFileSync(state).equals(before)).toBe(true);
    chmodSync(state, 0o600);
    expect(gates.decide([read()])).toMatchObject([{ code: "allowed" }]);
  });

  it("remembers the time across processes, so a clock set back revives nothing", async () => {
    const state = await fresh.sqlite();
    const at = async (time, work) => (await open(state, { clock: () => time })).transact(work);
    await at(10_000, (t) => t.apply(put("answered", "ann", "a", 1, 15_000)));
    await at(20_000, () => {});
    expect(await at(10_000, (t) => t.get("answered", "ann", "a"))).toBeUndefined();
  });
});

it("stays bounded when each transaction writes one entry", async () => {
  const state = await fresh.sqlite();
  let now = 0;
  const store = await open(state, { clock: () => ++now });
  for (let index = 0; index < 1000; index++) {
    store.transact((t) => {
      t.apply(put("pending", "flooder", `${index}`, 1, Infinity, EVICTABLE.pending / 10));
      t.apply(put("counter", `caller ${index}`, "", 1, now + 1));
    });
  }
  const [{ rows }] = await sql(state, "SELECT count(*) AS rows FROM remit_entries");
  expect(rows).toBeLessThan(900);
});

describe("the backlog of a large batch", () => {
  function flood(store, label) {
    store.transact((t) => {
      for (let index = 0; index < 40; index++) {
        t.apply(put("pending", "ann", `${index}`, label));
        const call = { execution: t.nextExecution(), run: "r", id: index, tool: "t", open: true };
        t.apply({ type: "addCall", owner: "ann", call, weight: 1 });
      }
    });
  }

  it.each([
    ["get", (t) => t.get("pending", "ann", "7"), "new"],
    ["list", (t) => t.list("pending", "ann").join(""), "new".repeat(40)],
    ["calls", (t) => t.calls("ann", "r", { id: 7 }).length, 2],
  ])("is seen by %s, in its own process and in another", async (_, read, expected) => {
    for (const isOwn of [true, false]) {
      const state = await fresh.sqlite();
      const [writer, other] = [await open(state), await open(state)];
      flood(writer, "old");
      flood(writer, "new");
      expect(await sql(state, "SELECT count(*) AS waiting FROM remit_new_calls")).toEqual([{ waiting: 80 }]);
      expect((isOwn ? writer : other).transact(read)).toBe(expected);
    }
  });

  it.each([
    ["a service", {}, 1760],
    ["a stream", { isBatched: true }, 3840],
  ])("is filed sooner where replies wait for it: %s", async (_, options, waiting) => {
    const state = await fresh.sqlite();
    const store = await open(state, options);
    for (let batch = 0; batch < 96; batch++) flood(store, "a");
    expect(await sql(state, "SELECT count(*) AS waiting FROM remit_new_calls")).toEqual([{ waiting }]);
  });

  it("does not bring back what was deleted or dropped without being read", async () => {
    const store = await open(await fresh.sqlite());
    flood(store, "a");
    store.transact((t) => t.apply({ type: "delete", kind: "pending", owner: "ann", key: "7" }));
    expect(await store.scan("pending")).toHaveLength(39);
    flood(store, "b");
    store.transact((t) => t.apply({ type: "dropCalls", owner: "ann", run: "r" }));
    expect(store.transact((t) => t.calls("ann", "r", "all"))).toEqual([]);
  });

  it("survives the rollback of a transaction that filed it, and is listed", async () => {
    const store = await open(await fresh.sqlite());
    flood(store, "a");
    expect(() => store.transact((t) => t.list("pending", "ann").missing())).toThrow();
    expect(store.transact((t) => t.get("pending", "ann", "7"))).toBe("a");
    flood(store, "b");
    expect(await store.scan("pending")).toEqual(Array(40).fill("b"));
  });
});
