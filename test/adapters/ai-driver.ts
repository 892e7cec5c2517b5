import { remitTools } from "../../src/adapters/ai.ts";
import type { Driver } from "./contract.ts";

const usage = { inputTokens: {}, outputTokens: {} };

/** Drives `generateText`, or `streamText`, of either major version. */
export function aiDriver(sdk, MockModel, isStreamed: boolean): Driver {
  return async (options, script, prompt = "Hello") => {
    const steps = [...script];
    const requests = [];
    const answer = (request) => {
      requests.push(request);
      const next = steps.shift();
      const call = next && {
        type: "tool-call",
        toolCallId: next.id,
        toolName: next.tool,
        input: JSON.stringify(next.args),
      };
      return {
        content: call ? [call] : [],
        finishReason: { unified: call ? "tool-calls" : "stop" },
        usage,
        warnings: [],
      };
    };
    const model = new MockModel({
      doGenerate: async (request) => answer(request),
      doStream: async (request) => {
        const { content, finishReason } = answer(request);
        return {
          stream: sdk.simulateReadableStream({ chunks: [...content, { type: "finish", finishReason, usage }] }),
        };
      },
    });
    let messages = [{ role: "user", content: [{ type: "text", text: prompt }] }];
    let waiting = [];
    const go = async () => {
      const settings = { model, messages, tools: remitTools(options()), stopWhen: sdk.stepCountIs(9) };
      const result = isStreamed ? sdk.streamText(settings) : await sdk.generateText(settings);
      waiting = (await result.content).filter(({ type }) => type === "tool-approval-request");
      const added = (await result.responseMessages) ?? (await result.response).messages;
      messages = JSON.parse(JSON.stringify([...messages, ...added]));
    };
    await go();
    return {
      isPaused: () => waiting.length > 0,
      resume(approved) {
        const content = waiting.map(({ approvalId }) => ({ type: "tool-approval-response", approvalId, approved }));
        messages.push({ role: "tool", content });
        return go();
      },
      offered: () => Object.fromEntries(requests[0].tools.map(({ name, inputSchema }) => [name, inputSchema])),
      told: () => JSON.stringify(requests.at(-1).prompt),
    };
  };
}
