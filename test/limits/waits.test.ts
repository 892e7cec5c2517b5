// How long a store, a hook and the gateway wait, each on a clock that the test moves.
import { join } from "node:path";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Gate } from "../../src/gate/gate.ts";
import { realDisk } from "../../src/gate/real-disk.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { openDatabase } from "../../src/store/open.ts";
import { SqliteDatabase } from "../../src/store/sqlite/database.ts";
import { suspectsSearched } from "../../src/surfaces/hooks/search.ts";
import { Gateway } from "../../src/surfaces/mcp/gateway.ts";
import { SLOW, project as synced, toolsFrom } from "../gateway/client.ts";
import { before, effectOf, policyOf, project, SHELL } from "../hooks/events.ts";
import { unruly } from "../sources/servers.ts";
import { count, fresh, hasPostgres, open } from "../store/states.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { newApprover } from "../support/gate.ts";
import { endsAt, SECOND, stopTheClock, withResolvers } from "./edges.ts";

afterEach(() => vi.restoreAllMocks());

test("SQLite waits 5 seconds for a lock", async () => {
  const state = await fresh.sqlite();
  const store = await open(state);
  const other = new SqliteDatabase(state, {});
  onTestFinished(() => other.close());
  function countOnceFreedAfter(time) {
    other.run("BEGIN IMMEDIATE");
    vi.spyOn(process, "uptime")
      .mockReturnValueOnce(0)
      .mockImplementationOnce(() => {
        other.run("ROLLBACK");
        return time / SECOND;
      });
    return store.transact(count);
  }
  expect(countOnceFreedAfter(5 * SECOND)).toBe(1);
  expect(() => countOnceFreedAfter(5 * SECOND + 1)).toThrow("held its lock for over 5000 ms");
  expect(store.transact(count)).toBe(2);
});

test.runIf(hasPostgres)("PostgreSQL gets 5 seconds", async () => {
  const state = await fresh.postgres();
  const store = await open(state);
  const other = await openDatabase(state);
  onTestFinished(() => other.close());
  await other.transaction(async (query) => {
    await query("LOCK TABLE remit_entries");
    stopTheClock();
    const counted = store.transact(count);
    expect(await endsAt(5 * SECOND, counted)).toBe(true);
    await expect(counted).rejects.toThrow("did not answer within 5000 ms");
    vi.useRealTimers();
  });
  expect(await store.transact(count)).toBe(1);
});

// The single binary takes no NODE_OPTIONS.
test.skipIf(process.env.TEST_BINARY)("a hook blocks after 8 seconds", () => {
  const { folder, where } = project(policyOf({ "coding.shell": {} }));
  const input = JSON.stringify(before("claude", SHELL.claude, { command: "ls" }, folder));
  const effects = [8 * SECOND - 1, 8 * SECOND].map((time) => {
    // That much time passes between setting the deadline and reading the event.
    const clock = `let looks = 0; process.uptime = () => (looks++ === 0 ? 0 : ${time / SECOND});`;
    const env = { NODE_OPTIONS: `--require "${join(scratchFolder({ "clock.cjs": clock }), "clock.cjs")}"` };
    return effectOf("claude", remit(["hook", "claude", ...where], { input, env }));
  });
  expect(effects).toEqual(["pass", "block"]);
});

test("a search's walk gets 5 seconds", () => {
  const cwd = scratchFolder({ "src/.env": "" });
  const ground = { disk: realDisk, cwd, project: cwd, isSuspect: (name) => name === ".env" };
  const clock = vi.spyOn(performance, "now");
  const found = [5 * SECOND - 1, 5 * SECOND].map((time) => {
    clock.mockReturnValueOnce(0).mockReturnValue(time);
    return suspectsSearched({ folders: ["."], globs: [] }, ground);
  });
  expect(found).toEqual([[join(cwd, "src/.env")], undefined]);
});

test("the gateway waits 50 seconds for approvers", async () => {
  const folder = await synced({
    sources: { s: { mcp: unruly() } },
    tools: toolsFrom("s", "ask", "echo"),
    approvers: { ann: { keys: newApprover().keys } },
    approval: { by: ["ann"] },
  });
  const loaded = loadPolicy(join(folder, "policy.json"));
  const gate = new Gate(loaded.policy, await open(await fresh.sqlite()));
  const waiting = withResolvers();
  const gateway = new Gateway(gate, loaded, { warn: (text) => text.includes("waits") && waiting.resolve() });
  onTestFinished(() => gateway.close());
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  await Promise.all([gateway.server({}, "r").connect(far), client.connect(near)]);

  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  const reply = client.callTool({ name: "echo", arguments: {} });
  await waiting.promise;
  clock.mockReturnValue(50 * SECOND - 1);
  const looks = vi.spyOn(gate, "preview");
  await vi.waitFor(() => expect(looks.mock.calls.length).toBeGreaterThan(1), SLOW);
  clock.mockReturnValue(50 * SECOND);
  expect((await reply)._meta["dev.remit/decision"].code).toBe("approval_required");
});
