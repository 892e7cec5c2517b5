import type { PendingAction } from "./approval/action.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Request, RequestId } from "./request.ts";
import type { DenyCode, Standing } from "./verdict.ts";

type Addressed = { readonly id: RequestId | null };

export type Allowed = Addressed & {
  readonly decision: "allow";
  readonly code: "allowed" | "approved";
  readonly reason: string;
  /** What was judged, pins included. Run the tool with these and no others. */
  readonly arguments: JsonObject;
  readonly execution: string;
  /** Who approved it, if it needed that. `host` stands for the host's own prompt. */
  readonly approvers?: readonly string[];
  readonly permit?: string;
};

/** The host's own prompt confirms the call. */
export type HostApproval = {
  readonly route: "host";
  /** Never set. Declared so that `approval.id` can be read whatever the route. */
  readonly id?: undefined;
  readonly tool: string;
  readonly arguments: JsonObject;
  readonly why: string;
};

export type NeedsApproval = Addressed & {
  readonly decision: "needs_approval";
  readonly code: "approval_required";
  readonly reason: string;
  readonly rule?: string | undefined;
  readonly approval: HostApproval | PendingAction;
};

export type Denied = Addressed & {
  /** Set when the refused line was an op. */
  readonly op?: string | undefined;
  readonly decision: "deny";
  readonly code: DenyCode;
  readonly reason: string;
  readonly rule?: string | undefined;
};

export type Decision = Allowed | NeedsApproval | Denied;

export type ToolsReply = Addressed & { readonly op: "tools"; readonly tools: readonly JsonObject[] };

export type UserReply = Addressed & { readonly op: "user" };

export type TurnReply = Addressed & {
  readonly op: "turn";
  readonly decision: "allow";
  readonly code: "allowed";
  readonly reason: string;
};

/** The read that shows whether a mutation worked. Add `caller` and `run`, and it is a request. */
export type Check = { readonly tool: string; readonly arguments: JsonObject };

export type ResultReply = Addressed & {
  readonly op: "result";
  readonly execution: string;
  readonly result?: Json | undefined;
  /** Why the result may not reach the model. */
  readonly withheld?: string | undefined;
  /** The standing so far of this mutation, or of the mutation that this read `verifies`. */
  readonly outcome?: Standing | undefined;
  readonly verifies?: string | undefined;
  readonly check?: Check | undefined;
};

export type Totals = { readonly calls: number; readonly turns: number; readonly cost: number };

export type EndReply = Addressed & {
  readonly op: "end";
  readonly totals: Totals;
  readonly mutations: readonly (Addressed & {
    readonly execution: string;
    readonly tool: string;
    readonly outcome: Standing;
  })[];
};

interface Replies {
  call: Decision;
  tools: ToolsReply;
  user: UserReply | Denied;
  result: ResultReply | Denied;
  turn: TurnReply | Denied;
  end: EndReply | Denied;
  invalid: Denied;
}

export type ReplyTo<R extends Request> = Replies[R["op"]];
export type Reply = ReplyTo<Request>;

/** Why a request is not simply allowed. */
export interface Objection {
  /** Holds no text from the request, since the audit log keeps it. */
  readonly why: string;
  /** What the model is told, if that is more or other than `why`. */
  readonly reason?: string | undefined;
  /** The rule or budget that objects. */
  readonly rule?: string | undefined;
}

export interface Refusal extends Objection {
  readonly code: DenyCode;
}

export function denied(request: Request, { code, why, reason = why, rule }: Refusal): Denied {
  const op = request.op === "invalid" ? request.named : request.op;
  const { id } = request;
  if (op !== "call" && op !== undefined) return { id, op, decision: "deny", code, reason, ...(rule && { rule }) };
  return rule === undefined ? { id, decision: "deny", code, reason } : { id, decision: "deny", code, reason, rule };
}

/** Whether the host's own prompt must confirm the call, with or without signatures too. */
export function needsHost({ approval }: NeedsApproval): boolean {
  return approval.route === "host" || approval.requires.some(({ by }) => by === "host");
}

/** The action that waits for a signature, if the reply has one. */
export function pendingActionIn(reply: Reply): PendingAction | undefined {
  return "approval" in reply && reply.approval.route !== "host" ? reply.approval : undefined;
}
