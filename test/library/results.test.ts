import { describe, expect, test } from "vitest";
import { createGate, forModel } from "../../src/index.ts";

async function reading(returns: string[] | undefined, handler: () => unknown, options = {}) {
  const tools = { get: { class: "read", returns } };
  const grants = [{ to: "anyone", tools: ["get"] }];
  const gate = await createGate({ policy: { version: 1, classes: { read: { decision: "allow" } }, tools, grants } });
  return gate.guard({ get: handler }, options)({ tool: "get" });
}

const circular = { status: "ok", secret: "SECRET" };
Object.assign(circular, { self: circular });

class Row {
  status = "ok";
  secret = "SECRET";
}

describe("returns", () => {
  test.each([
    [["status"], { status: "ok", secret: "SECRET" }, { status: "ok" }],
    [["a.b", "c"], { a: { b: [1], x: "SECRET" } }, { a: { b: [1] } }],
    [["a.b"], { a: null }, { a: null }],
    [["[*].id"], [{ id: 1, x: "SECRET" }, { x: "SECRET" }], [{ id: 1 }, {}]],
    [["[*].id"], [], []],
    [["status"], {}, {}],
    [[], { secret: "SECRET" }, {}],
    [["$"], "text", "text"],
    [["constructor", "a"], { a: 1 }, { a: 1 }],
    [["status"], new Row(), { status: "ok" }],
    [["status"], { toJSON: () => ({ status: "ok", secret: "SECRET" }) }, { status: "ok" }],
    [
      ["n", "at"],
      { n: 2n ** 64n, at: new Date(0), f() {}, x: Number.NaN },
      { n: "18446744073709551616", at: "1970-01-01T00:00:00.000Z" },
    ],
  ])("%j keeps the listed fields (case %#)", async (returns, result, kept) => {
    expect(forModel(await reading(returns, () => result))).toEqual({ ok: true, result: kept });
  });

  test.each([
    [["status"], "SECRET"],
    [["status"], null],
    [["status"], ["SECRET"]],
    [["status"], { error: "SECRET" }],
    [["a.b"], { a: "SECRET" }],
    [["items[*].id"], { items: { id: "SECRET" } }],
    [["[*].id"], [{ id: 1 }, "SECRET"]],
    [[], "SECRET"],
    [["status"], Buffer.from("SECRET")],
    [["status"], circular],
    [["status"], { toJSON: () => JSON.parse("SECRET") }],
  ])("%j withholds another shape (case %#)", async (returns, result) => {
    expect(forModel(await reading(returns, () => result))).toEqual({
      ok: true,
      withheld: expect.not.stringContaining("SECRET"),
    });
  });

  test("a handler may return nothing", async () => {
    expect(forModel(await reading(["status"], () => {}))).toEqual({ ok: true });
  });

  test("a result may be larger than a request", async () => {
    const rows = Array.from({ length: 120_000 }, (_, id) => ({ id, secret: "SECRET" }));
    const { result } = await reading(["[*].id"], () => rows);
    expect([result.length, result.at(-1)]).toEqual([120_000, { id: 119_999 }]);
  });
});

describe("a handler that throws", () => {
  test.each([new Error("SECRET"), { message: "SECRET" }, "SECRET", circular, undefined])(
    "leaks nothing (case %#)",
    async (error) => {
      const heard = [];
      const onError = (thrown) => {
        heard.push(thrown);
        throw thrown;
      };
      const done = await reading(["message"], () => Promise.reject(error), { onError });
      expect([done.decision, done.ok, heard]).toEqual(["allow", false, [error]]);
      expect(JSON.stringify(done)).not.toContain("SECRET");
    },
  );

  test("is recorded even if the listener rejects", async () => {
    const fail = () => Promise.reject(new Error("down"));
    expect(await reading(["message"], fail, { onError: fail })).toMatchObject({ decision: "allow", ok: false });
  });

  test("shows its message where the policy has no returns", async () => {
    const done = await reading(undefined, () => Promise.reject(new Error("No such order.")));
    expect(forModel(done)).toEqual({ ok: false, result: "No such order." });
  });
});

test("forModel refuses a dispatch that was not awaited", async () => {
  const pending = reading(["a"], () => ({ a: 1 }));
  expect(() => forModel(pending)).toThrow("Await");
  await pending;
});
