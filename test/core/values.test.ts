// Approvals, pins and locks rest on these, so two values that differ must never pass as one.
import { expect, test } from "vitest";
import { canonicalJson, deepFreeze, sameJson } from "../../src/core/json.ts";
import { pinLeftOut, toolOf } from "../../src/core/listing.ts";
import { inertMarkup, visible } from "../../src/core/text.ts";
import { load, policyWith } from "../support/gate.ts";

test.each([
  ["[1]", "[1,2]"],
  ["[1,2]", "[1,3]"],
  ["[1,23,null]", "[12,3,null]"],
  ['["a"]', '"a"'],
  ["[]", "{}"],
  ["{}", "null"],
  ['{"a":1}', '{"a":1,"b":2}'],
  ['{"a":1}', '{"a":"1"}'],
])("%s is not %s", (...texts) => {
  const [a, b] = texts.map((text) => JSON.parse(text));
  expect([sameJson(a, b), sameJson(b, a), canonicalJson(a) === canonicalJson(b)]).toEqual([false, false, false]);
});

test("the order of keys, and a member that is undefined, make no difference", () => {
  const a = { b: [1, { d: "\n", c: null }], a: true };
  const b = { a: true, b: [1, { c: null, d: "\n" }], e: undefined };
  expect(sameJson(a, b)).toBe(true);
  expect([a, b].map(canonicalJson)).toEqual(Array(2).fill('{"a":true,"b":[1,{"c":null,"d":"\\n"}]}'));
});

test("a value is frozen at every depth", () => {
  expect(() => deepFreeze({ a: [{ b: [null] }] }).a[0].b.push(1)).toThrow(TypeError);
});

test("a surface finds only the caller's own tools, and the pin that a call leaves out", () => {
  const { policy } = load(policyWith({ get: { class: "read", schema: true, pins: { tenant: "caller.tenant" } } }));
  expect(toolOf(policy, {}, "get")).toBeUndefined();
  const tool = toolOf(policy, { tenant: "acme" }, "get");
  expect([{}, { tenant: "acme" }].map((given) => pinLeftOut(tool, given)?.argument)).toEqual(["tenant", undefined]);
});

test("text cannot act on its reader", () => {
  expect(visible("é \u001b\u202e\u2028\u{e0041}")).toBe(String.raw`é \u001b\u202e\u2028\udb40\udc41`);
  expect(inertMarkup("<a>")).toBe("&#60;a&#62;");
});
