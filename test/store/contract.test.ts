import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY } from "../../src/core/duration.ts";
import { CALLS_PER_CALLER, EVICTABLE } from "../../src/core/state.ts";
import { scratchFolder } from "../support/cli.ts";
import { count, event, fresh, open, put, SQL_KINDS } from "./states.ts";

const AWKWARD = [
  "",
  " ",
  "a",
  "A",
  "a\0",
  "\0a",
  "\ud800",
  "\udc00",
  "\ufffd",
  "'",
  '"',
  "$$",
  "\\",
  "a b",
  "é",
  "e\u0301",
];
const LONG = ["x".repeat(100_000), `${"x".repeat(100_000)}y`];

function addCall(transaction, owner, run, id, weight = 1) {
  const call = { execution: transaction.nextExecution(), run, id, tool: "t", open: true };
  transaction.apply({ type: "addCall", owner, call, weight });
  return call;
}

describe.each(["memory", ...SQL_KINDS])("the %s store", (kind) => {
  async function start(options = {}) {
    const clock = { now: 1_000_000 };
    const store = await open(await fresh[kind](), { clock: () => clock.now, ...options });
    return { store, clock, run: async (work) => store.transact(work) };
  }

  it("keeps awkward owners, keys and values apart and exact", async () => {
    const { run } = await start();
    const pairs = [...AWKWARD, ...LONG].flatMap((owner) => [...AWKWARD, ...LONG].map((key) => [owner, key]));
    const valueAt = (index) => ({ index, texts: AWKWARD, numbers: [0.1, 1e-300, 2 ** 53 - 1], ["__proto__"]: null });
    await run((t) => {
      for (const [index, [owner, key]] of pairs.entries()) t.apply(put("run", owner, key, valueAt(index)));
    });
    const values = await run((t) => pairs.map(([owner, key]) => t.get("run", owner, key)));
    expect(JSON.stringify(values)).toBe(JSON.stringify(pairs.map((_, index) => valueAt(index))));
    expect(await run((t) => t.get("closed", "a", "a"))).toBeUndefined();
  });

  it("agrees with a plain model, however steps are grouped into transactions", async () => {
    const { run, clock } = await start();
    const step = fc.record({
      op: fc.constantFrom(
        "put",
        "put",
        "delete",
        "clear",
        "get",
        "list",
        "add",
        "add",
        "update",
        "drop",
        "calls",
        "byId",
      ),
      owner: fc.constantFrom("a", "b"),
      key: fc.constantFrom("", "1", 1),
      value: fc.constantFrom(0, false, null, "", [1]),
      life: fc.constantFrom(0, 1, 3, Infinity),
    });
    let round = 0;
    const property = fc.asyncProperty(fc.array(fc.array(step, { maxLength: 8 }), { maxLength: 8 }), async (batches) => {
      const prefix = `${round++}`;
      const model = new Model();
      for (const batch of batches) {
        model.now = ++clock.now;
        const perform = (t) => batch.map((step) => performStep(t, { ...step, owner: prefix + step.owner }));
        expect(await run(perform)).toEqual(perform(model));
      }
    });
    await fc.assert(property, { seed: 3, numRuns: 80 });
  });

  it("numbers executions 1, 2, 3", async () => {
    const { run } = await start();
    await run((t) => t.apply(put("counter", "ann", "stop", true)));
    expect(await run((t) => [t.nextExecution(), t.nextExecution()])).toEqual([1, 2]);
    expect(await run((t) => t.get("counter", "ann", "stop") || t.nextExecution())).toBe(true);
    expect(await run((t) => t.nextExecution())).toBe(3);
  });

  it("finds a call by its execution only for its own caller and run", async () => {
    const { run } = await start();
    const call = await run((t) => addCall(t, "ann", "r", null));
    const find = (owner, name) => run((t) => t.calls(owner, name, { execution: call.execution }));
    expect([await find("ann", "r"), await find("bob", "r"), await find("ann", "s")]).toEqual([[call], [], []]);
  });

  it("keeps nothing of work that throws", async () => {
    const { run } = await start();
    await run(count);
    const failing = (t) => {
      count(t);
      addCall(t, "ann", "r", 1);
      throw new Error("no");
    };
    await expect(run(failing)).rejects.toThrow("no");
    expect(await run((t) => [count(t), t.calls("ann", "r", "all")])).toEqual([2, []]);
  });

  it("runs overlapping transactions as if each were alone", async () => {
    const { run } = await start();
    expect(await Promise.all([run(count), run(count), run(count)])).toEqual([1, 2, 3]);
  });

  it("revives nothing when the clock is set back, and keeps time moving", async () => {
    const { run, clock, store } = await start();
    await run((t) => {
      t.apply(put("pending", "ann", "short", "short", t.now + 5000));
      t.apply(put("pending", "bob", "long", "long", t.now + 9000));
    });
    clock.now += 5000;
    expect(await run((t) => t.get("pending", "ann", "short"))).toBeUndefined();
    clock.now -= 600_000;
    expect(await run((t) => [t.now, t.get("pending", "ann", "short")])).toEqual([1_005_000, undefined]);
    expect(await store.scan("pending")).toEqual(["long"]);
    clock.now += 4000;
    expect(await run((t) => t.now)).toBe(1_009_000);
    expect(await store.scan("pending")).toEqual([]);
  });

  it("forgets calls after 30 days", async () => {
    const { run, clock } = await start();
    await run((t) => addCall(t, "ann", "r", 1));
    clock.now += 30 * DAY + 1;
    expect(await run((t) => t.calls("ann", "r", "all"))).toEqual([]);
  });

  it("evicts a flooder's oldest pending entries, and nothing else", async () => {
    const { run } = await start();
    await run((t) => t.apply(put("pending", "bob", "0", 0)));
    const total = 30 * (EVICTABLE.pending / 100);
    await run((t) => {
      for (let index = 0; index < total; index++) {
        for (const kind of ["pending", "answered"]) t.apply(put(kind, "ann", `${index}`, index, Infinity, 100));
      }
    });
    const [pending, answered, others] = await run((t) => [
      t.list("pending", "ann"),
      t.list("answered", "ann"),
      t.list("pending", "bob"),
    ]);
    expect(pending).toEqual(answered.slice(-EVICTABLE.pending / 100));
    expect([answered.length, others]).toEqual([total, [0]]);
  });

  it("evicts a caller's oldest calls, across runs", async () => {
    const { run } = await start();
    await run((t) => addCall(t, "bob", "r0", "kept"));
    await run((t) => {
      for (let id = 0; id < 100; id++) addCall(t, "ann", `r${id % 2}`, id, CALLS_PER_CALLER / 4);
    });
    const ids = (owner, name) => run((t) => t.calls(owner, name, "all").map((call) => call.id));
    expect([await ids("ann", "r0"), await ids("ann", "r1"), await ids("bob", "r0")]).toEqual([
      [96, 98],
      [97, 99],
      ["kept"],
    ]);
  });

  it("has a secret of its own", async () => {
    const [one, other] = [await start(), await start()];
    const secrets = await Promise.all([one, one, other].map(({ run }) => run((t) => t.secret)));
    expect(new Set(secrets).size).toBe(2);
    expect(secrets[0].length).toBeGreaterThanOrEqual(32);
  });

  it("writes the audit file that it is given, once for each record", async () => {
    const auditFile = join(scratchFolder(), "audit.log");
    const { run, store } = await start({ auditFile });
    await run((t) => t.record(event({ id: count(t) })));
    expect(JSON.parse(readFileSync(auditFile, "utf8"))).toMatchObject({ seq: 1, id: 1 });
    expect(store.files).toContain(auditFile);
  });
});

function performStep(t, { op, owner, key, value, life }) {
  const name = String(key);
  const shown = (calls) => calls.map(({ id, open }) => ({ id, open }));
  if (op === "get") return t.get("run", owner, name);
  if (op === "list") return t.list("run", owner).map(JSON.stringify).sort();
  if (op === "calls") return shown(t.calls(owner, "r", "all"));
  if (op === "byId") return shown(t.calls(owner, "r", { id: key }));
  if (op === "add") addCall(t, owner, "r", key);
  else if (op === "drop") t.apply({ type: "dropCalls", owner, run: "r" });
  else if (op === "update") {
    const [call] = t.calls(owner, "r", { id: key });
    if (call) t.apply({ type: "updateCall", owner, call: { ...call, open: false } });
  } else t.apply({ ...put("run", owner, name, value, t.now + life), type: op });
}

class Model {
  now = 0;
  executions = 0;
  entries = [];
  held = [];
  nextExecution = () => ++this.executions;
  live = (owner) => this.entries.filter((entry) => entry.owner === owner && entry.expires > this.now);
  get = (_, owner, key) => this.live(owner).find((entry) => entry.key === key)?.value;
  list = (_, owner) => this.live(owner).map((entry) => entry.value);
  calls = (owner, _, query) =>
    this.held.filter((it) => it.owner === owner && (query === "all" || it.call.id === query.id)).map((it) => it.call);

  apply(effect) {
    const { type, owner, key, call } = effect;
    if (type === "addCall") this.held.push(effect);
    else if (type === "updateCall")
      this.held = this.held.map((it) => (it.call.execution === call.execution ? effect : it));
    else if (type === "dropCalls") this.held = this.held.filter((it) => it.owner !== owner);
    else {
      this.entries = this.entries.filter((it) => it.owner !== owner || (type !== "clear" && it.key !== key));
      if (type === "put") this.entries.push(effect);
    }
  }
}
