import type { Problem } from "../../policy/problem.ts";

/** Each warning by its name, which `accept` and SARIF use. */
export const WARNINGS = {
  "open-mutation": "A tool that changes something is granted to anyone.",
  "unpinned-tenant": "An argument that looks like a tenant is left to the model.",
  "unscoped-path": "An argument that looks like a file path has no scope.",
  "unscoped-url": "An argument that looks like a URL has no scope.",
  "unscoped-command": "An argument that looks like a shell line has no scope.",
  "ungranted-tool": "No caller gets a tool.",
  "dead-rule": "A rule can never fire.",
  "idle-budget": "A budget limits cost, and none of its tools has one.",
  "approver-without-key": "An approver has no key to sign with.",
  "unmeetable-quorum": "An approval needs more approvers than there are.",
  "no-approver": "A tool can need approval, and nobody can give it.",
  exfiltration: "One caller can read private data, read untrusted text, and send outward unasked.",
  "missing-root": "A root of a path or shell scope does not exist on this machine.",
  "unused-accept": "An entry of `accept` matches no warning.",
} as const;

export interface Warning extends Problem {
  readonly warning: keyof typeof WARNINGS;
  /** Its subject, by which it is accepted. It does not depend on order or layout. */
  readonly at: string;
  /** The class of its tool, by which it may be accepted too. */
  readonly class?: string | undefined;
  readonly help: string;
}
