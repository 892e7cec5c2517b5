export type Verdict = "allow" | "needs_approval" | "deny";

export const DENY_CODES = [
  "invalid_request",
  "unknown_tool",
  "pinned_argument",
  "invalid_arguments",
  "out_of_scope",
  "rule_denied",
  "rule_error",
  "budget_exceeded",
  "approval_invalid",
  "approval_rejected",
  "run_closed",
  "state_unavailable",
] as const;
export type DenyCode = (typeof DENY_CODES)[number];

export type Code = "allowed" | "approved" | "approval_required" | DenyCode;

export const STANDINGS = ["verified", "failed", "unverified"] as const;
/** How a mutation turned out, as far as anyone observed. */
export type Standing = (typeof STANDINGS)[number];
