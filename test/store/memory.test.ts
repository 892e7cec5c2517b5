import fc from "fast-check";
import { expect, test } from "vitest";
import { CALLS_PER_CALLER, EVICTABLE } from "../../src/core/state.ts";
import { survivors } from "../../src/store/memory/fair-share.ts";
import { MemoryStore } from "../../src/store/memory/store.ts";

const NOW = 10;
const pending = (owner, key, value) => ({
  type: "put",
  kind: "pending",
  owner,
  key,
  value,
  expires: Infinity,
  weight: 1,
});
const total = (rows) => rows.reduce((sum, { weight }) => sum + weight, 0);

function addCall(transaction, owner, id) {
  const call = { execution: transaction.nextExecution(), run: "r", id, tool: "t", open: true };
  transaction.apply({ type: "addCall", owner, call, weight: 1 });
  return call;
}

test("eviction keeps each owner's newest live rows, and takes first from those who hold most", () => {
  const cap = 16;
  const row = fc.record({
    owner: fc.oneof(fc.constant("flooder"), fc.nat(40).map(String)),
    weight: fc.integer({ min: 1, max: 3 }),
    expires: fc.constantFrom(NOW, Infinity, Infinity, Infinity),
  });
  const check = (rows) => {
    const column = (name) => rows.map((row) => row[name]);
    const stays = survivors(
      { count: rows.length, owners: column("owner"), weights: column("weight"), expiries: column("expires") },
      cap,
      NOW,
    );
    const live = rows.filter(({ expires }) => expires > NOW);
    const kept = Array.from(stays, (index) => rows[index]);
    const depthOf = (row) => total(live.slice(live.indexOf(row) + 1).filter(({ owner }) => owner === row.owner));
    const deepestKept = Math.max(-1, ...kept.map(depthOf));
    expect(live).toEqual(expect.arrayContaining(kept));
    expect(deepestKept).toBeLessThan(cap);
    expect(total(kept)).toBeLessThan(2 * cap);
    for (const lost of live.filter((row) => !kept.includes(row))) {
      expect(depthOf(lost)).toBeGreaterThanOrEqual(deepestKept);
      expect(total(kept)).toBeGreaterThanOrEqual(cap);
    }
  };
  fc.assert(fc.property(fc.array(row, { maxLength: 80, size: "max" }), check), { seed: 1, numRuns: 300 });
});

test("owners whose pending actions have the same key never see each other's", () => {
  const step = fc.tuple(fc.constantFrom("ann", "bob", "cy"), fc.constantFrom("k", "l"), fc.option(fc.nat()));
  const check = (steps) => {
    const store = new MemoryStore();
    const model = new Map();
    for (const [owner, key, value] of steps) {
      store.transact((t) =>
        t.apply(value === null ? { type: "delete", kind: "pending", owner, key } : pending(owner, key, value)),
      );
      model.set(owner + key, value ?? undefined);
      for (const [owner, key] of steps) expect(store.get("pending", owner, key)).toBe(model.get(owner + key));
    }
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 20, size: "max" }), check), { seed: 2, numRuns: 200 });
});

test("a failed flood evicts nothing, and leaves nothing", () => {
  const store = new MemoryStore();
  store.transact((t) => t.apply(pending("ann", "first", 1)));
  const first = store.transact((t) => addCall(t, "ann", "first"));
  const flood = (t) => {
    t.apply({ type: "updateCall", owner: "ann", call: { ...first, open: false } });
    t.apply({ type: "dropCalls", owner: "ann", run: "r" });
    for (let id = 0; id < 3 * CALLS_PER_CALLER; id++) addCall(t, "ann", id);
    for (let key = 0; key < 3 * EVICTABLE.pending; key++) t.apply(pending("ann", `${key}`, 0));
    throw new Error("The log is full.");
  };
  expect(() => store.transact(flood)).toThrow("full");
  expect([store.calls("ann", "r", "all"), store.list("pending", "ann")]).toEqual([[first], [1]]);
});

test("a call that takes an evicted one's place has nothing of it", () => {
  const store = new MemoryStore();
  const call = (t) => ({ execution: t.nextExecution(), run: "r", id: 0, tool: "old", open: false, notes: { a: 1 } });
  store.transact((t) => {
    for (let id = 0; id <= 2 * CALLS_PER_CALLER; id++)
      t.apply({ type: "addCall", owner: "ann", call: call(t), weight: 1 });
  });
  const added = store.transact((t) => addCall(t, "bob", "new"));
  expect(store.calls("bob", "r", "all")).toEqual([added]);
  expect(store.calls("ann", "r", { execution: added.execution })).toEqual([]);
});
