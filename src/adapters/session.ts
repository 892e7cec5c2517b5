import { strayOption } from "../core/suggest.ts";
import {
  type Caller,
  type DispatchOptions,
  forModel,
  type Gate,
  type Handlers,
  type JsonObject,
  type NeedsApproval,
  type ToolCall,
  UserError,
} from "../index.ts";

export interface Conversation {
  readonly gate: Gate;
  readonly caller?: Caller | undefined;
  /** Names the conversation. Use the same name when it resumes. */
  readonly run?: string | undefined;
}

export interface AdapterOptions extends Conversation, Pick<DispatchOptions, "timeout" | "onError"> {
  readonly handlers: Handlers;
  readonly cwd?: string | undefined;
  /** Called just before the framework pauses, with what an approver must see and sign. */
  readonly onApproval?: ((decision: NeedsApproval) => unknown) | undefined;
}

export interface UserMessageOptions {
  /** Set it to `false` if user messages hold text that the user did not type, such as retrieved documents. */
  readonly trustUserMessages?: boolean | undefined;
}

type Listed = { readonly name: string; readonly description?: string; readonly inputSchema: JsonObject };
type Content = string | readonly { readonly type: string; readonly text?: unknown }[];

/** The runs in which a handler is at work. An agent that starts meanwhile is a sub-agent, whose "user" is a model. */
const atWork = new WeakMap<Gate, Set<Conversation>>();

const OPTIONS = [
  "gate",
  "handlers",
  "caller",
  "run",
  "cwd",
  "onApproval",
  "timeout",
  "onError",
  "trustUserMessages",
] satisfies (keyof (AdapterOptions & UserMessageOptions))[];

/** Types miss a stray key in a spread, and a misspelt `trustUserMessages` would go on trusting. */
function checkOptions(options: Conversation): void {
  if (typeof options?.gate?.guard !== "function") {
    throw new UserError('An adapter needs the option "gate": the result of `await createGate(…)`.');
  }
  const stray = strayOption("An adapter", options, OPTIONS);
  if (stray) throw new UserError(stray);
}

/** What every adapter does for one caller's conversation. */
export function openSession(options: AdapterOptions) {
  checkOptions(options);
  const { gate, handlers, run, cwd, timeout, onError, onApproval } = options;
  const caller = structuredClone(options.caller);
  const dispatch = gate.guard(handlers, { timeout, onError });
  const working = atWork.get(gate) ?? new Set();
  atWork.set(gate, working);
  const tools = (gate.tools(caller) as Listed[]).filter(({ name }) => Object.hasOwn(handlers, name));

  return {
    tools,

    /** The decision to pause on, if there is one. Frameworks ask more than once, so this spends nothing. */
    async pauseFor(call: ToolCall): Promise<NeedsApproval | undefined> {
      const decision = await gate.ask({ ...call, caller, run, cwd });
      if (decision.decision !== "needs_approval") return undefined;
      await onApproval?.(decision);
      return decision;
    },

    /** The one real decision. `isConfirmed` comes from the framework's history, and counts only under `"by": "host"`. */
    async run(call: ToolCall, isConfirmed: boolean, signal: AbortSignal | undefined): Promise<JsonObject> {
      const conversation = { gate, caller, run };
      working.add(conversation);
      try {
        return forModel(await dispatch({ ...call, caller, run, cwd, approval: isConfirmed }, { signal }));
      } finally {
        working.delete(conversation);
      }
    },
  };
}

/** Gives a function that tells the gate what the user typed, each text once. */
export function userListener(options: Conversation & UserMessageOptions) {
  checkOptions(options);
  const { gate, caller, run, trustUserMessages = true } = options;
  const sent = new Map<string, Promise<unknown>>();
  const isSameRun = (other: Conversation) => other.run === run && other.caller?.id === caller?.id;
  return async (contents: readonly Content[]): Promise<void> => {
    if (!trustUserMessages || run === undefined || [...(atWork.get(gate) ?? [])].some(isSameRun)) return;
    for (const text of contents.flatMap(textsOf)) {
      if (!sent.has(text)) sent.set(text, gate.decide({ op: "user", caller, run, text }));
      await sent.get(text);
    }
  };
}

/** Attached files and images are not the user's words. */
function textsOf(content: Content): string[] {
  if (typeof content === "string") return [content];
  return content.flatMap(({ type, text }) =>
    (type === "text" || type === "input_text") && typeof text === "string" ? text : [],
  );
}
