// What a host sends down the pipe.
import assert from "node:assert/strict";
import type { Request } from "../../src/core/request.ts";
import { readJson } from "../../src/wire/json.ts";
import { writeReplies } from "../../src/wire/json-writer.ts";
import { Unreadable } from "../../src/wire/limits.ts";
import { type Line, LineSplitter } from "../../src/wire/lines.ts";
import { requestFromLine } from "../../src/wire/request.ts";
import { gateFor, policyWith } from "../../test/support/gate.ts";
import { editJson, editText } from "./mutate.ts";
import { fixtureRequests, fixtureTexts, gist, isJson, JSON_WORDS, type Parser, UNREAD, wordsOf } from "./parser.ts";

const requestLines = () => fixtureRequests().map((line) => (typeof line === "string" ? line : JSON.stringify(line)));
const editEither = (random, ...rest) => (random(2) ? editJson : editText)(random, ...rest);

/** It gives what `JSON.parse` gives, and only if no key is repeated. */
export const json: Parser = {
  seeds: () => [...requestLines(), "[0.1,19.99,-3,1e2,100000000000000.5]"],
  words: JSON_WORDS,
  edit: editEither,
  run(input) {
    const value = readJson(input);
    if (value instanceof Unreadable) {
      if (!value.problem.startsWith("It is not JSON")) return gist(value.problem);
      assert.ok(!isJson(input), "JSON is refused");
      return UNREAD;
    }
    assert.deepEqual(value, JSON.parse(input));
    const keysIn = (text: string) => text.replace(/"(\\.|[^"\\])*"|[^:]/g, "").length;
    assert.equal(keysIn(JSON.stringify(value)), keysIn(input), "a key is repeated");
  },
};

const { gate, events } = gateFor(JSON.parse(fixtureTexts("policy.json", "fixtures/callers")[0]));
/** It allows nearly everything, so that arguments are written out again. */
const TOOLS = ["t", ...fixtureRequests().flatMap(({ tool }) => (/^[a-z]\w*$/.test(tool ?? "") ? tool : []))];
const anyArguments = Object.fromEntries(TOOLS.map((tool) => [tool, { class: "read", schema: true }]));
const { gate: open, events: openEvents } = gateFor(policyWith(anyArguments));

/** Nothing reads the logs, which would fill the heap. */
const dropLogs = () => events.splice(0) && openEvents.splice(0);

/** Where the chunks end changes nothing, and each request gets one line that says just what the gate answered. */
export const lines: Parser = {
  seeds: requestLines,
  words: [...JSON_WORDS, "\n", "\r\n", "ÿ", ...wordsOf`"op":"end", "call": "approval":true, "caller": "run":"r",`],
  edit: editEither,
  async run(input, random) {
    const bytes = Buffer.from(input, input.includes("ÿ") ? "latin1" : "utf8");
    const read = (size: number) => {
      const splitter = new LineSplitter(400);
      const found: Request[] = [];
      const keep = (line: Line) => found.push(requestFromLine(line));
      for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size)).forEach(keep);
      splitter.end().forEach(keep);
      return found;
    };
    const requests = read(bytes.length);
    assert.deepEqual(read(1 + random(80)), requests);
    const replies = [...(await gate.answerAll(requests)), ...(await open.answerAll(requests))];
    dropLogs();
    let written = "";
    writeReplies(replies, (chunk) => {
      written += chunk;
    });
    const echoed = written.split("\n").slice(0, -1);
    assert.deepEqual(JSON.parse(`[${echoed}]`), JSON.parse(JSON.stringify(replies)));
    assert.ok(!written.includes('"code":"state_unavailable"'), "the gate failed");
    const reason = replies[0]?.reason ?? "";
    return reason.includes("is not JSON") ? UNREAD : gist(reason);
  },
};

const ARGS = { to: ["a"], amount: 5 };
const CALLS = [
  { id: "c", type: "function", function: { name: "t", arguments: JSON.stringify(ARGS) } },
  { type: "function_call", call_id: "c", namespace: null, name: "t", arguments: JSON.stringify(ARGS) },
  { type: "tool_use", id: "c", toolset_name: null, name: "t", input: ARGS },
  { functionCall: { id: "c", name: "t", args: ARGS, willContinue: false } },
  { toolUse: { toolUseId: "c", name: "t", input: ARGS } },
  { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "t", arguments: ARGS } },
];

/** Each provider's own reading of a call, as its name and arguments. */
const readings = (call) =>
  [
    call.function?.constructor === Object && [call.function.name, JSON.parse(call.function.arguments || "{}")],
    call.type === "function_call" && [call.namespace ?? call.name, JSON.parse(call.arguments || "{}")],
    call.type === "tool_use" && [call.toolset_name ?? call.name, call.input],
    call.functionCall?.name && [call.functionCall.name, call.functionCall.args ?? {}],
    call.toolUse?.name && [call.toolUse.name, call.toolUse.input],
    call.method === "tools/call" && [call.params.name, call.params.arguments ?? {}],
  ].filter(Boolean);

/** A call that is allowed has one reading, and that is what was judged. */
export const providerCall: Parser = {
  seeds: () => CALLS.map((call) => JSON.stringify(call)),
  words: [...JSON_WORDS, "t"],
  edit: editJson,
  async run(input) {
    if (!isJson(input)) return UNREAD;
    const reply = await open.answer(requestFromLine(`{"call":${input.trim()}}`));
    dropLogs();
    assert.notEqual(reply.code, "state_unavailable");
    if (reply.decision !== "allow") return reply.reason.slice(0, 60);
    const [[tool, args], other] = readings(JSON.parse(input));
    assert.deepEqual(
      [TOOLS.includes(tool), JSON.stringify(args), other],
      [true, JSON.stringify(reply.arguments), undefined],
    );
  },
};
