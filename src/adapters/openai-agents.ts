import { type FunctionTool, type InputGuardrail, type RunContext, tool } from "@openai/agents";
import { type AdapterOptions, type Conversation, openSession, userListener } from "./session.ts";

export type RemitToolsOptions = AdapterOptions;

/** One caller's tools, for an `Agent` of the OpenAI Agents SDK. */
export function remitTools(options: RemitToolsOptions): FunctionTool[] {
  const session = openSession(options);
  return session.tools.map(({ name, description = "", inputSchema }) => {
    const isApproved = (context: RunContext | undefined, callId = "") =>
      context?.isToolApproved({ toolName: name, callId }) === true;
    const made = tool({
      name,
      description,
      parameters: inputSchema as never,
      // Strict mode refuses schemas that have optional arguments.
      strict: false,
      // On resuming the SDK asks again.
      needsApproval: async (context, input, id) =>
        isApproved(context, id) || (await session.pauseFor({ id, tool: name, arguments: input })) !== undefined,
      execute(_, context, details) {
        const { callId = "", arguments: text } = details?.toolCall ?? {};
        // The model's own text, so that a repeated key or a rounded number is refused.
        const call = { type: "function_call", call_id: callId, name, arguments: text };
        return session.run({ call }, isApproved(context, callId), details?.signal);
      },
    });
    // The SDK rewrites "-" to "_", which could give two tools one name.
    return { ...made, name } as FunctionTool;
  });
}

/** Tells the gate what the user typed. Give it to the `Runner`: on an agent it would also hear what another agent wrote. */
export function remitUserInput(conversation: Conversation): InputGuardrail {
  const hear = userListener(conversation);
  return {
    name: "remit",
    runInParallel: false,
    async execute({ input }) {
      await hear(
        typeof input === "string"
          ? [input]
          : input.flatMap((item) => ("role" in item && item.role === "user" ? [item.content] : [])),
      );
      // With `undefined`, the SDK could not read a saved run back.
      return { tripwireTriggered: false, outputInfo: null };
    },
  };
}
