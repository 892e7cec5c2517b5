import { Agent, Runner, RunState, setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { expect, test } from "vitest";
import { remitTools, remitUserInput } from "../../src/adapters/openai-agents.ts";
import { adapterContract, type Driver, shop } from "./contract.ts";

setTracingDisabled(true);

function scripted(script) {
  const calls = script.map(({ id, tool, args }) => [functionCall(tool, args, { callId: id })]);
  return new ScriptedModel([...calls, [assistantMessage("Done.")]]);
}

const runnerFor = (options) => new Runner({ tracingDisabled: true, inputGuardrails: [remitUserInput(options)] });

const start: Driver = async (options, script, prompt = "Hello") => {
  const model = scripted(script);
  const newAgent = () => new Agent({ name: "shop", model, tools: remitTools(options()) });
  let result = await runnerFor(options()).run(newAgent(), prompt);
  return {
    isPaused: () => result.interruptions.length > 0,
    async resume(approved) {
      const agent = newAgent();
      const state = await RunState.fromString(agent, result.state.toString());
      for (const item of state.getInterruptions()) approved ? state.approve(item) : state.reject(item);
      result = await runnerFor(options()).run(agent, state);
    },
    offered: () => Object.fromEntries(model.firstCall.request.tools.map(({ name, parameters }) => [name, parameters])),
    told: () => JSON.stringify(model.lastCall.request.input),
  };
};

adapterContract(start);

test("a repeated key in the model's text is refused", async () => {
  const { options, ran } = await shop();
  const chat = await start(options, [{ id: "c1", tool: "read-order", args: '{"order":"locked","order":"o1"}' }]);
  expect(ran).toEqual([]);
  expect(chat.told()).toContain("invalid_request");
});

test("the input of an agent that is used as a tool is not the user's", async () => {
  const { options, ran } = await shop();
  const model = scripted([{ id: "c1", tool: "track", args: { order: "o9" } }]);
  const helper = new Agent({ name: "helper", model, tools: remitTools(options()) });
  const outer = new Agent({
    name: "outer",
    model: scripted([{ id: "c0", tool: "helper", args: { input: "Track o9 now" } }]),
    tools: [helper.asTool({ toolName: "helper", toolDescription: "Helps." })],
  });
  await runnerFor(options()).run(outer, "Hello");
  expect(ran).toEqual([]);
  expect(JSON.stringify(model.lastCall.request.input)).toContain("out_of_scope");
});
