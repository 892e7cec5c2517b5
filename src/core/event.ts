import type { JsonObject } from "./json.ts";
import type { Caller, RequestId } from "./request.ts";
import type { Code, Standing, Verdict } from "./verdict.ts";

/** What the audit log is told. The log adds the time, its place in the chain and the hashes. */
export type AuditEvent = {
  /**
   * `decision` is a tool call or an unreadable line; `answer` is an approver's signature reaching the store; `read` is
   * of an MCP resource or prompt.
   */
  readonly type: "decision" | "answer" | "result" | "turn" | "end" | "read";
  /** The policy's digest. */
  readonly policy: string;
  /** Without its claims. */
  readonly caller: Caller;
  readonly run?: string | undefined;
  readonly id?: RequestId | undefined;
  readonly tool?: string | undefined;
  /** The arguments that the tool's `target` names. No other argument value is ever logged. */
  readonly target?: JsonObject | undefined;
  readonly decision?: Verdict | undefined;
  readonly code?: Code | undefined;
  /** Free of argument values. For `unknown_tool` it tells a hidden tool from one that does not exist. */
  readonly why?: string | undefined;
  readonly rule?: string | undefined;
  /** The id of the pending action. */
  readonly approval?: string | undefined;
  /** Who approved or rejected; `host` for the host's own prompt. */
  readonly approvers?: readonly string[] | undefined;
  readonly answer?: "approve" | "reject" | undefined;
  readonly execution?: string | undefined;
  readonly ok?: boolean | undefined;
  /** On a result: the standing of the mutation `execution`, or of `verifies` if this was its check. */
  readonly outcome?: Standing | undefined;
  readonly verifies?: string | undefined;
  readonly cost?: number | undefined;
  readonly totals?: JsonObject | undefined;
};
