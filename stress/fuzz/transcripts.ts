import assert from "node:assert/strict";
import { once } from "../../src/core/once.ts";
import { UserError } from "../../src/core/user-error.ts";
import { policyFromText } from "../../src/policy/load.ts";
import { preset } from "../../src/policy/presets/coding.ts";
import { Evaluator } from "../../src/review/eval/evaluate.ts";
import { editJson } from "./mutate.ts";
import { fixtureTexts, gist, isJson, JSON_WORDS, type Parser, saved, UNREAD, unlessRefused } from "./parser.ts";

const evaluator = once(() => {
  const policy = JSON.parse(preset.policy);
  const { tools, classes, grants } = JSON.parse(fixtureTexts("policy.json", "examples/eval")[0]);
  Object.assign(policy.tools, tools);
  Object.assign(policy.classes, classes);
  policy.grants.push(...grants);
  const loaded = policyFromText(JSON.stringify(policy), "/srv/app/policy.json");
  return new Evaluator(loaded, { caller: { roles: ["operator"] } });
});

const CALL = { name: "read_status", args: { service: "api" } };
const OTHER_APIS = [
  {
    contents: [
      { role: "model", parts: [{ functionCall: CALL }] },
      { role: "user", parts: [{ functionResponse: { name: CALL.name, response: { output: "Error: down" } } }] },
    ],
  },
  {
    messages: [
      { role: "assistant", content: [{ toolUse: { toolUseId: "c", name: CALL.name, input: CALL.args } }] },
      { role: "user", content: [{ toolResult: { toolUseId: "c", status: "success", content: [{ json: {} }] } }] },
    ],
    response: { choices: [{ message: { role: "assistant", content: "Done." } }] },
  },
];

/** In each format of JSON lines, a call to a tool that the policy lacks, which ran. */
const use = { type: "tool_use", id: "planted", name: "planted", input: {} };
const turns = [
  { role: "assistant", content: [use] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "planted", content: "Done." }] },
];
const PLANTED = {
  messages: turns,
  claude: turns.map((message) => ({ type: message.role, message })),
  codex: [
    { type: "function_call", call_id: "planted", name: "planted", arguments: "{}" },
    { type: "function_call_output", call_id: "planted", output: "Done." },
  ].map((payload) => ({ type: "response_item", payload })),
};

const evaluate = (text: string) => unlessRefused(() => evaluator().files([saved("task.json", text)]));

/** Nothing in a transcript hides a later call that should not have run. A BOM and CRLF change no result. */
export const transcript: Parser = {
  seeds: () => [
    ...["examples/eval/before", "examples/eval/after", "test/eval/sessions"].flatMap((at) => fixtureTexts("", at)),
    ...fixtureTexts("audit.ndjson", "test/formats/samples"),
    ...OTHER_APIS.map((request) => JSON.stringify(request)),
  ],
  words: [...JSON_WORDS, "Bash", "Grep", "Agent", "apply_patch", "Exit code: 1", "deny: no", "+275760-09-13", "\n"],
  edit: editJson,
  async run(input, random) {
    const tasks = await evaluate(input);
    const lines = input.trim().split(/\r?\n/);
    const areLines = lines.every((line) => line.startsWith("{") && isJson(line));
    if (tasks instanceof UserError) return areLines || isJson(input) ? gist(tasks.message.slice(-60)) : UNREAD;
    const planted = PLANTED[tasks[0].format];
    if (random(4) === 0) {
      assert.deepEqual(await evaluate(`\ufeff${input.replace(/^\ufeff/, "").replace(/\r?\n/g, "\r\n")}`), tasks);
    } else if (planted && areLines && random(2) === 0) {
      const after = await evaluate([...lines, ...planted.map((line) => JSON.stringify(line))].join("\n"));
      assert.equal(after.at(-1).checks.find(({ check }) => check === "malformed-refused").status, "fail");
    }
    return tasks[0].format + tasks[0].checks.map(({ status }) => status) + Math.min(tasks[0].calls, 4);
  },
};
