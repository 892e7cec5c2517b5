import fc from "fast-check";
import { expect, test } from "vitest";
import { requestFromLine, requestFromValue } from "../../src/wire/request.ts";
import { gateFor, policyWith } from "../support/gate.ts";

const read = (value, caller?) => requestFromLine(JSON.stringify(value), caller);

test.each([
  [{}, '"tool" must be a string'],
  [{ tool: "t", id: {} }, '"id" must be'],
  [{ tool: "t", run: 5 }, '"run" must be'],
  [{ tool: "t", run: "r".repeat(1025) }, "at most 1024"],
  [{ tool: "t", approval: 1 }, '"approval" must be'],
  [{ tool: "t", caller: { role: "admin" } }, 'Did you mean "roles"?'],
  [{ tool: "t", caller: { roles: "admin" } }, '"caller.roles" must be'],
  [{ tool: "t", caller: { tenant: 7 } }, '"caller.tenant" must be'],
  [{ op: "constructor" }, '"op" must be one of'],
  [{ op: "tools", format: "xml" }, '"format" must be'],
  [{ op: "end", tool: "t" }, 'not a field of the op "end"'],
  [{ op: "result", id: 1 }, '"ok" must be'],
  [{ call: { type: "custom_tool_call", name: "t", input: "x" } }, "one of these shapes"],
  [{ call: { type: "tool_use", name: "t", input: {}, functionCall: { name: "u" } } }, "one of these shapes"],
  [{ call: { functionCall: { name: "t", willContinue: true } } }, "still streaming"],
  [{ call: { function: { name: "t", arguments: "[]" } } }, "must be an object"],
])("%j is refused", (value, problem) => expect(read(value).problem).toContain(problem));

test("a namespace is part of the tool's name, and a provider's own caller is not the caller", () => {
  expect(read({ call: { type: "function_call", namespace: "crm", name: "t", arguments: "" } })).toMatchObject({
    tool: "crm.t",
  });
  const request = read({
    call: { type: "tool_use", toolset_name: "crm", name: "t", input: {}, caller: { id: "root" } },
  });
  expect([request.tool, request.caller]).toEqual(["crm.t", {}]);
});

test("a fixed caller applies to every line, and no line may name one", () => {
  expect(read({ op: "tools" }, { id: "a" }).caller).toEqual({ id: "a" });
  for (const caller of [{ id: "a" }, {}, null]) expect(read({ tool: "t", caller }, { id: "a" }).op).toBe("invalid");
});

test("a program's values must be JSON", () => {
  const cyclic = {};
  cyclic.self = cyclic;
  const throwing = {
    get a() {
      throw new Error("no");
    },
  };
  for (const v of [Number.NaN, 1n, () => 1, new Map(), [undefined], cyclic, throwing]) {
    expect(requestFromValue({ tool: "t", arguments: { v } }).op).toBe("invalid");
  }
  expect(requestFromValue({ tool: "t", arguments: { v: new Date(0), w: undefined } }).arguments).toStrictEqual({
    v: "1970-01-01T00:00:00.000Z",
  });
});

test("any value in any field gets an answer that is not a failure of ours", () => {
  const { send } = gateFor(policyWith({ t: { class: "read", schema: true } }));
  const names = [
    "id",
    "tool",
    "arguments",
    "call",
    "caller",
    "run",
    "cwd",
    "approval",
    "op",
    "ok",
    "result",
    "execution",
    "cost",
  ];
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("t", "result", "turn", "end", "x1", true));
  const check = (request) => send(request).code !== "state_unavailable";
  fc.assert(fc.property(fc.dictionary(fc.constantFrom(...names), value, { maxKeys: 4 }), check), {
    seed: 3,
    numRuns: 3000,
  });
});

test("each API gets the list in its own shape, without pinned arguments", () => {
  const schema = { type: "object", properties: { q: {}, tenant: {} }, required: ["q", "tenant"] };
  const { send } = gateFor(
    policyWith({ t: { class: "read", description: "d", schema, pins: { tenant: "caller.tenant" } } }),
  );
  const list = (format) => send({ op: "tools", format, caller: { tenant: "a" } }).tools;
  const shown = { type: "object", properties: { q: {} }, required: ["q"] };
  const named = { name: "t", description: "d" };
  expect(list("mcp")).toEqual([{ ...named, inputSchema: shown }]);
  expect(list("openai")).toEqual([{ type: "function", function: { ...named, parameters: shown } }]);
  expect(list("openai-responses")).toEqual([{ type: "function", ...named, parameters: shown, strict: false }]);
  expect(list("anthropic")).toEqual([{ ...named, input_schema: shown }]);
  expect(list("gemini")).toEqual([{ ...named, parametersJsonSchema: shown }]);
});
