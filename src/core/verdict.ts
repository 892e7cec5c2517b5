export type Verdict = "allow" | "needs_approval" | "deny";

export type DenyCode =
  | "invalid_request"
  | "unknown_tool"
  | "pinned_argument"
  | "invalid_arguments"
  | "out_of_scope"
  | "rule_denied"
  | "rule_error"
  | "budget_exceeded"
  | "approval_invalid"
  | "approval_rejected"
  | "run_closed"
  | "state_unavailable";

export type Code = "allowed" | "approved" | "approval_required" | DenyCode;

/** How a mutation turned out, as far as anyone observed. */
export type Standing = "verified" | "failed" | "unverified";
