import { interrupt, task } from "@langchain/langgraph";
import { type AgentMiddleware, type BaseMessage, createMiddleware, ToolMessage, tool } from "langchain";
import type { JsonObject, NeedsApproval } from "../index.ts";
import { type AdapterOptions, openSession, type UserMessageOptions, userListener } from "./session.ts";

export type RemitMiddlewareOptions = AdapterOptions & UserMessageOptions;

/** The value of an interrupt: that of LangChain's own per-call review, and Remit's `approval`. */
export interface ApprovalInterrupt {
  readonly type: "tool_approval";
  readonly tool_call_id: string;
  readonly name: string;
  readonly args: JsonObject;
  readonly description: string;
  readonly approval: NeedsApproval["approval"];
}

/** What to resume with. Anything but `approve` rejects. */
export type ApprovalAnswer = { readonly type: "approve" } | { readonly type: "reject"; readonly message?: string };

/** Gives an agent one caller's tools, and no others. List it last. Pausing needs a checkpointer. */
export function remitMiddleware(options: RemitMiddlewareOptions): AgentMiddleware {
  const session = openSession(options);
  const hear = userListener(options);
  const tools = session.tools.map(({ name, description = "", inputSchema }) =>
    tool(refuseDirectCall, { name, description, schema: inputSchema as never }),
  );

  return createMiddleware({
    name: "Remit",
    tools,
    async beforeAgent({ messages }, { configurable }) {
      const isSubAgent = /(^|\|)tools:/.test(String(configurable?.checkpoint_ns));
      if (!isSubAgent) await hear(newUserMessages(messages).map(({ content }) => content));
    },
    wrapModelCall: (request, handler) =>
      handler({ ...request, tools: request.tools.filter((offered) => tools.some((ours) => ours === offered)) }),
    async wrapToolCall({ toolCall: { id = "", name, args }, runtime }) {
      const call = { id, tool: name, arguments: args };
      const reply = (content: JsonObject) =>
        new ToolMessage({
          tool_call_id: id,
          name,
          content: JSON.stringify(content),
          status: content.ok ? "success" : "error",
        });
      // On resuming, this hook starts again. A task's answer is kept, so a rejection is heard even if there is no need to ask now.
      const ask = task("remit", async () => (await session.pauseFor(call)) ?? false);
      const pause = session.tools.some((ours) => ours.name === name) && (await ask());
      if (pause) {
        const { approval, reason: description } = pause;
        const question: ApprovalInterrupt = {
          type: "tool_approval",
          tool_call_id: id,
          name,
          args: approval.arguments,
          description,
          approval,
        };
        const answer: ApprovalAnswer | undefined = interrupt(question);
        if (answer?.type !== "approve") {
          return reply({ ok: false, code: "approval_rejected", reason: reasonFor(answer) });
        }
      }
      return reply(await session.run(call, pause !== false, runtime.signal));
    },
  });
}

/** An answer of another shape, such as `true` or `{ decisions }`, is the host's slip and not the user's no. */
function reasonFor(answer: { readonly type: string; readonly message?: string } | undefined): string {
  if (answer?.type === "reject") return answer.message ?? "The user rejected this call.";
  return 'The call has not run: the host resumed with neither { type: "approve" } nor { type: "reject" }.';
}

function refuseDirectCall(): never {
  throw new Error("This tool runs only through the Remit middleware.");
}

/** The input of this turn. LangChain also uses human messages for text that a model wrote, and marks or names those. */
function newUserMessages(messages: readonly BaseMessage[]): BaseMessage[] {
  const start = messages.findLastIndex(({ type }) => type === "ai" || type === "tool") + 1;
  return messages
    .slice(start)
    .filter(({ type, name, additional_kwargs }) => type === "human" && !name && !additional_kwargs.lc_source);
}
