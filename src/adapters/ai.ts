import { isDeepStrictEqual } from "node:util";
import { jsonSchema, type ModelMessage, type Tool, type ToolSet } from "ai";
import { type AdapterOptions, openSession, type UserMessageOptions, userListener } from "./session.ts";

export type RemitToolsOptions = AdapterOptions & UserMessageOptions;

/** One caller's tools, for `generateText`, `streamText` and `ToolLoopAgent` of the Vercel AI SDK. */
export function remitTools(options: RemitToolsOptions): ToolSet {
  const session = openSession(options);
  const hear = userListener(options);
  const hearUser = (messages: readonly ModelMessage[]) =>
    hear(messages.flatMap(({ role, content }) => (role === "user" ? [content] : [])));

  const entries = session.tools.map(({ name, description, inputSchema }): [string, Tool] => [
    name,
    {
      description,
      inputSchema: jsonSchema(inputSchema),
      async needsApproval(input, { toolCallId: id, messages }) {
        await hearUser(messages);
        // On resuming the SDK asks again, and version 6 drops an approved call that no longer needs approval.
        if (isApproved(messages, id, name, input)) return true;
        return (await session.pauseFor({ id, tool: name, arguments: input })) !== undefined;
      },
      async execute(input, { toolCallId: id, messages, abortSignal }) {
        await hearUser(messages);
        return session.run({ id, tool: name, arguments: input }, isApproved(messages, id, name, input), abortSignal);
      },
    },
  ]);
  return Object.fromEntries(entries);
}

/** Whether the history ends by approving this very call. A model may use a call's id again, so the id is not enough. */
function isApproved(messages: readonly ModelMessage[], id: string, tool: string, input: unknown): boolean {
  const last = messages.at(-1);
  if (last?.role !== "tool") return false;
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === id)) return false;
  const said = messages.flatMap(({ role, content }) =>
    role === "assistant" && typeof content !== "string" ? content : [],
  );
  const call = said.findLast((part) => part.type === "tool-call" && part.toolCallId === id);
  const request = said.findLast((part) => part.type === "tool-approval-request" && part.toolCallId === id);
  if (call?.type !== "tool-call" || request?.type !== "tool-approval-request") return false;
  const answer = last.content.find(
    (part) => part.type === "tool-approval-response" && part.approvalId === request.approvalId,
  );
  if (answer?.type !== "tool-approval-response" || answer.approved !== true) return false;
  return call.toolName === tool && isDeepStrictEqual(call.input, input);
}
