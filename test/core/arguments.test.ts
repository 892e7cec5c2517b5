import { expect, test } from "vitest";
import { gateFor, policyWith } from "../support/gate.ts";

const decide = (tool, args, caller = {}) =>
  gateFor(policyWith({ t: { class: "read", schema: true, ...tool } }, { approval: { by: "host" } })).send({
    tool: "t",
    arguments: args,
    caller,
  });

test.each([
  [{ items: [{ sku: "a" }, { sku: "b" }] }, "allowed"],
  [{ items: { sku: ["a", ["b"]] } }, "allowed"],
  [{}, "allowed"],
  [{ items: [] }, "allowed"],
  [{ items: [{ sku: "a" }, { sku: "c" }] }, "out_of_scope"],
  [{ items: [{ sku: ["a", null] }] }, "out_of_scope"],
  [{ items: '{"sku":"c"}' }, "out_of_scope"],
  [{ items: { sku: { $ne: "a" } } }, "out_of_scope"],
  [{ Items: [{ sku: "c" }] }, "invalid_arguments"],
  [{ items: [{ sku: "a", SKU: "c" }] }, "invalid_arguments"],
  [{ items: [{ ſku: "c" }] }, "invalid_arguments"],
  [{ "items.sku": "c" }, "invalid_arguments"],
])("an optional scope on items.sku: %j is %s", (args, code) => {
  expect(decide({ scope: { "items.sku": { in: ["a", "b"], optional: true } } }, args).code).toBe(code);
});

test("a name with a dot that the schema gives is one argument", () => {
  const tool = { schema: { properties: { "a.b": {} } }, scope: { "a.b": { in: [1] } } };
  expect([1, 2, "1"].map((value) => decide(tool, { "a.b": value }).decision)).toEqual(["allow", "deny", "deny"]);
});

test("empty lists in a scope allow nothing", () => {
  for (const scope of [
    { in: [] },
    { anyOf: [] },
    { url: { hosts: [] } },
    { email: { domains: [] } },
    { path: { under: [] } },
  ]) {
    for (const v of ["a@example.com", "https://example.com/", "/tmp"]) {
      expect(decide({ scope: { v: scope } }, { v }).code).toBe("out_of_scope");
    }
  }
});

test("all kinds must hold, anyOf needs one in any order, and an error is no reason to merely ask", () => {
  const failing = { in: "caller.claims.list" };
  const verdict = (scope, v) => decide({ scope: { v: { ...scope, else: "needs_approval" } } }, { v }).decision;
  expect(verdict({ in: ["a@example.net"], email: { domains: ["example.com"] } }, "a@example.net")).toBe(
    "needs_approval",
  );
  for (const anyOf of [
    [failing, { in: [1] }],
    [{ in: [1] }, failing],
  ]) {
    expect([verdict({ anyOf }, 1), verdict({ anyOf }, 2)]).toEqual(["allow", "deny"]);
  }
});

test("a pin is compared by type, cannot be shadowed, and needs a value that is not empty", () => {
  const tool = { pins: { org: "caller.claims.org" } };
  const code = (args, org) => decide(tool, args, { claims: { org } }).code;
  expect([
    code({ org: 7 }, 7),
    code({ org: "7" }, 7),
    code({ org: null }, 7),
    code({ ORG: 8 }, 7),
    code({}, 0),
  ]).toEqual(["allowed", "pinned_argument", "pinned_argument", "invalid_arguments", "allowed"]);
  for (const org of [undefined, null, "", []]) expect(code({}, org)).toBe("unknown_tool");
});

test("an argument named __proto__ stays an argument", () => {
  const args = JSON.parse('{"__proto__":{"admin":true}}');
  const reply = decide({ pins: { user: "caller.id" } }, args, { id: "a" });
  expect(JSON.stringify(reply.arguments)).toBe('{"__proto__":{"admin":true},"user":"a"}');
});

test("a reason names the offending value, unless it is secret; the log never does", () => {
  const scope = { v: { in: ["a"] } };
  expect(decide({ scope }, { v: "hunter2" }).reason).toContain("hunter2");
  expect(decide({ scope, secret: ["v"] }, { v: "hunter2" }).reason).not.toContain("hunter2");
  const rules = [{ id: "r", when: "int(args.w) > 1", decision: "deny" }];
  const { send, events } = gateFor(
    policyWith({ t: { class: "read", schema: { properties: { v: {}, w: {} } }, scope } }, { rules }),
  );
  for (const args of [{ v: "hunter2" }, { v: "a", w: "hunter2" }, { hunter2: 1 }]) send({ tool: "t", arguments: args });
  send({ tool: "t", hunter2: 1 });
  expect(events.map(({ code }) => code)).toEqual([
    "out_of_scope",
    "rule_error",
    "invalid_arguments",
    "invalid_request",
  ]);
  expect(JSON.stringify(events)).not.toContain("hunter2");
});
