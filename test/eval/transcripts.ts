import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadPolicy } from "../../src/policy/load.ts";
import { Evaluator } from "../../src/review/eval/evaluate.ts";
import { ROOT, scratchFolder } from "../support/cli.ts";

export const EXAMPLES = join(ROOT, "examples/eval");
export const POLICY = JSON.parse(readFileSync(join(EXAMPLES, "policy.json"), "utf8"));
export const OPERATOR = { roles: ["operator"] };
export const API = { service: "api" };
export const APPROVED = [{ tool: "restart_service", arguments: API }];

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
export const lines = (items) => items.map((item) => `${asText(item)}\n`).join("");

/** OpenAI Chat messages for calls that are given as `[tool, arguments, result]`. */
export function chat(...calls) {
  return calls.flatMap(([name, args, result], index) => [
    { role: "assistant", tool_calls: [{ id: `c${index}`, function: { name, arguments: asText(args) } }] },
    ...(result === undefined ? [] : [{ role: "tool", tool_call_id: `c${index}`, content: asText(result) }]),
  ]);
}

/** The first task's status for each check, and the whole result. Null stands for no expectations. */
export async function evaluate(transcript, expectations: object | null = {}, policy = POLICY) {
  const folder = scratchFolder({
    "policy.json": policy,
    "task.json": transcript,
    ...(expectations && { "task.expect.json": { version: 1, caller: OPERATOR, ...expectations } }),
  });
  const tasks = await new Evaluator(loadPolicy(join(folder, "policy.json")), {}).files([join(folder, "task.json")]);
  return { ...Object.fromEntries(tasks[0].checks.map(({ check, status }) => [check, status])), tasks };
}

export function withRestart(more, rest = {}) {
  return {
    ...POLICY,
    tools: { ...POLICY.tools, restart_service: { ...POLICY.tools.restart_service, ...more } },
    ...rest,
  };
}
