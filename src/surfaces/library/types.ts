// The package's public types. They must compile with no other package installed, Node's types included.

import type { JsonObject } from "../../core/json.ts";
import type {
  Allowed,
  Decision,
  Denied,
  EndReply,
  NeedsApproval,
  Reply,
  ResultReply,
  ToolsReply,
  TurnReply,
  UserReply,
} from "../../core/reply.ts";
import type { Caller, RequestId, ToolFormat } from "../../core/request.ts";
import type { ExecuteOptions, Job, Ran } from "../../executor/execution.ts";

export interface GateOptions {
  /** The path or URL of a policy file, or a policy. An object's relative roots start at the working folder. */
  readonly policy: string | object;
  /** `memory`, a SQLite path or a `postgres://` URL. It defaults to `memory`, unless the policy has budgets or flow. */
  readonly state?: string | undefined;
  /** A file to which the hash-chained log is appended. */
  readonly audit?: string | undefined;
  /** The path of an Ed25519 private key in PEM. With it, each `allow` carries a `permit`. */
  readonly signKey?: string | undefined;
  /** Hears why a request got `state_unavailable`. */
  readonly onStateError?: ((error: unknown) => void) | undefined;
}

interface Envelope {
  readonly id?: RequestId | undefined;
  readonly caller?: Caller | undefined;
  readonly run?: string | undefined;
}

/** A tool call: by name and arguments, or in `call` just as a model API sent it. */
export type ToolCall = Envelope & {
  readonly op?: undefined;
  readonly cwd?: string | undefined;
  /** Approvers' tokens, and `true` if the host's own prompt confirmed the call. */
  readonly approval?: string | boolean | readonly (string | boolean)[] | undefined;
} & ({ readonly tool: string; readonly arguments?: unknown } | { readonly call: object });

interface Ops {
  tools: { takes: { format?: ToolFormat | undefined }; gives: ToolsReply };
  user: { takes: { text: string }; gives: UserReply };
  result: { takes: { execution?: string | undefined; ok: boolean | null; result?: unknown }; gives: ResultReply };
  turn: { takes: { cost?: number | undefined }; gives: TurnReply };
  end: { takes: unknown; gives: EndReply };
}

export type OpRequest<Op extends keyof Ops> = Envelope & { readonly op: Op } & Ops[Op]["takes"];

export type Preview = Omit<Allowed, "execution" | "permit"> | NeedsApproval | Denied;

export type HandlerContext = Omit<Job, "arguments">;

/** Declared as a method, so that a handler may give `args` the type that the tool's schema guarantees. */
export type Handler = { run(args: Record<string, unknown>, context: HandlerContext): unknown }["run"];

export type Handlers = Readonly<Record<string, Handler>>;

export type DispatchOptions = ExecuteOptions;

type NotRun = { readonly [Key in Exclude<keyof Ran, keyof Allowed>]?: undefined };

/** The decision, and what came of the call if it ran. */
export type Dispatched = Ran | ((NeedsApproval | Denied) & NotRun);

export type Dispatch = (request: ToolCall, options?: DispatchOptions) => Promise<Dispatched>;

export interface Gate {
  /** Answers as on the wire. It never rejects: a request that cannot be read is denied. */
  decide<Call extends ToolCall>(request: Call): Promise<Decision>;
  decide<Op extends keyof Ops>(request: OpRequest<Op>): Promise<Ops[Op]["gives"] | Denied>;
  decide(request: unknown): Promise<Reply>;
  /** What `decide` would say now. It spends and records nothing, so its answer is no leave to run a tool. */
  preview(request: ToolCall): Promise<Preview>;
  /** Like `preview`, but a call that needs approval is logged and put before its approvers. */
  ask(request: ToolCall): Promise<Preview>;
  /** One caller's tools, as a model API takes them. Throws if the caller or the format cannot be read. */
  tools(caller?: Caller, format?: ToolFormat): JsonObject[];
  /** Makes the dispatcher, which runs a handler only on `allow`. The options are the defaults of each dispatch. */
  guard(handlers: Handlers, options?: DispatchOptions): Dispatch;
  /** Stores an approver's token, where the next try of the call finds it. Rejects if it does not count. */
  submit(approval: NeedsApproval["approval"], token: string): Promise<{ readonly approver: string }>;
  /** After this, every call is denied. */
  close(): Promise<void>;
}
