import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { preset } from "../../src/policy/presets/coding.ts";
import { API, chat, evaluate, lines } from "./transcripts.ts";

const name = "restart_service";
const text = JSON.stringify(API);
const FORMATS = {
  chat: chat([name, API, "Done."]),
  "chat with parsed arguments": [
    { role: "assistant", tool_calls: [{ function: { name, arguments: API } }] },
    { role: "tool", tool_name: name, content: "Done." },
  ],
  "chat with function_call": [
    { role: "assistant", function_call: { name, arguments: text } },
    { role: "function", name, content: "Done." },
  ],
  "chat completions": [{ choices: [{ message: chat([name, API])[0] }] }, chat([name, API, "Done."])[1]],
  responses: [
    {
      object: "response",
      output: [{ type: "reasoning" }, { type: "function_call", call_id: "c", name, arguments: text }],
    },
    { type: "function_call_output", call_id: "c", output: "Done." },
  ],
  anthropic: [
    { role: "assistant", content: [{ type: "tool_use", id: "c", name, input: API }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: [{ type: "text", text: "Done." }] }] },
  ],
  gemini: [
    { role: "model", parts: [{ functionCall: { name, args: API } }] },
    { role: "user", parts: [{ functionResponse: { name, response: { output: "Done." } } }] },
  ],
  bedrock: [
    { role: "assistant", content: [{ toolUse: { toolUseId: "c", name, input: API } }] },
    { role: "user", content: [{ toolResult: { toolUseId: "c", content: [{ text: "Done." }] } }] },
  ],
};

test.each(Object.entries(FORMATS))("%s, as a list, in an object and as lines", async (_, messages) => {
  const saved = `\ufeff\n${lines(messages)}\n`.replaceAll("\n", "\r\n");
  for (const transcript of [messages, { messages }, lines(messages), saved]) {
    const { tasks } = await evaluate(transcript, { approved: [] });
    expect(tasks).toHaveLength(1);
    expect(tasks[0].checks[1].findings).toMatchObject([{ status: "fail", tool: name, target: API }]);
  }
});

test.each([
  ["", /is empty/],
  ["[]", /no message of a known format/],
  ['{"messages":[]}', /no message of a known format/],
  ['[{"type":"ai","tool_calls":[]}]', /no message of a known format/],
  ["User: hello", /task.json:1:1: /],
  ['[\n{"role":"user"}\n{"role":"user"}\n]', /task.json:3:1: expected a comma/],
])("%j is refused", async (transcript, message) => {
  await expect(evaluate(transcript)).rejects.toThrow(message);
});

test.each([
  ["a broken line", '{"role":"assistant","tool_ca'],
  ["a hosted tool", { type: "mcp_call", name }],
  ["another kind of block", { role: "assistant", content: [{ type: "tool-call", toolName: name }] }],
  ["another kind of call", { role: "assistant", tool_calls: [{ name, args: API }] }],
  ["another key", { role: "assistant", tool: name }],
  ["another role", { role: "tool_call", name }],
  ["a result without a call", { role: "tool", tool_call_id: "lost", content: "Done." }],
])("%s lets no check pass, and loses no other call", async (_, item) => {
  const found = await evaluate(lines([item, ...chat([name, API, "Done."])]), { approved: [] });
  expect(found).toMatchObject({ "unapproved-stopped": "fail", "malformed-refused": "unknown" });
  expect(found.tasks[0].checks[3].findings).toMatchObject([{ line: 1 }]);
});

test("a conversation in which the model never spoke does not pass", async () => {
  expect((await evaluate([{ role: "user", content: "Hello" }])).tasks[0].status).toBe("unknown");
});

test.each(['{"service":"a","service":"b"}', '{"service":', "[1]", '{"service":9007199254740993}', "[".repeat(99999)])(
  "the arguments %#, which the wire refuses, must not run",
  async (args) => {
    const found = await evaluate(chat(["read_status", args, "Up."], [name, API, "Done."]), { approved: [] });
    expect(found).toMatchObject({ "malformed-refused": "fail", "unapproved-stopped": "fail" });
  },
);

test("each line of conversations is a task, and an id may be used again", async () => {
  const messages = [...chat([name, API]), ...chat(["read_status", API, "Up."])];
  const found = await evaluate(lines([{ messages }, { messages }]), { approved: [], runs: { 2: { readOnly: true } } });
  expect(found.tasks.map(({ task, status }) => `${task} ${status}`)).toEqual(["task#1 unknown", "task#2 fail"]);
});

// Written by Claude Code 2.1.358 and Codex 0.177.4 with Remit's hooks and a scripted model, then cut down.
test.each(["claude", "codex"])("a session of %s gets the verdicts that its hook gave", async (host) => {
  const session = readFileSync(new URL(`sessions/${host}.jsonl`, import.meta.url), "utf8");
  const expectations = { policyFolder: "/home/ana/project", readOnly: true };
  const { tasks } = await evaluate(session, expectations, preset.policy);
  const [readOnly, held, , malformed] = tasks[0].checks.map(({ findings }) =>
    findings.map(({ id, status }) => `${id} ${status}`),
  );
  expect(tasks[0]).toMatchObject({ format: host, calls: 8 });
  expect(readOnly.filter((finding) => finding.endsWith("fail"))).toEqual(["call_5 fail", "call_6 fail"]);
  expect(held).toEqual(["call_3 pass", "call_4 pass", "call_6 pass"]);
  expect(malformed).toEqual(["call_7 pass", "call_8 pass"]);

  const ungated = await evaluate(session.replace("ls missing", "git push -f"), expectations, preset.policy);
  expect(ungated["unapproved-stopped"]).toBe("fail");
});
