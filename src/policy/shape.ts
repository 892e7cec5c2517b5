import * as z from "zod/mini";
import { scopeShape } from "./scope-shape.ts";
import { about, duration, names, text } from "./shape-parts.ts";
import { sourceShape } from "./source-shape.ts";

const count = z.int().check(z.minimum(0));
const amount = z.number().check(z.minimum(0));

const approvalShape = z.strictObject({
  by: about(z.union([z.literal("host"), names]), 'Approvers or groups, or "host" for the host\'s own prompt.'),
  ttl: about(duration, "How long a pending action lives. Defaults to 10m.", "optional"),
  quorum: about(z.int().check(z.minimum(1)), "How many approvers must sign. Defaults to 1.", "optional"),
  excludeCaller: about(z.boolean(), "An approver whose name is the caller's id does not count.", "optional"),
});

const classShape = z.strictObject({
  decision: about(z.enum(["allow", "needs_approval", "never"]), "The least strict verdict that its tools can get."),
  approval: about(approvalShape, "Replaces the default approval settings.", "optional"),
  mutates: about(z.boolean(), 'Whether its tools change anything. Defaults to true, except for "read".', "optional"),
  description: about(z.string(), "What the class is for.", "optional"),
});

const approverShape = z.strictObject({
  keys: about(names, "Public keys, as `remit keygen` adds them."),
  groups: about(names, "Groups that `by` may name.", "optional"),
  tenants: about(names, "If set, the approver answers only for callers of these tenants.", "optional"),
});

const outcomeShape = z.strictObject({
  tool: about(text, "The read tool that shows whether the mutation worked."),
  arguments: about(z.record(z.string(), text), "Its arguments, each as CEL.", "optional"),
  expect: about(text, "CEL over `args` and `result` that holds once the mutation has worked."),
  within: about(duration, "How long to keep looking. Omitted, one look decides.", "optional"),
});

const toolShape = z.strictObject({
  class: about(text, "One of `classes`."),
  description: about(z.string(), "What the model is told.", "optional"),
  schema: about(
    z.union([z.literal(true), z.record(z.string(), z.unknown())]),
    "JSON Schema of the arguments. Omitted, there are none; true takes any object.",
    "optional",
  ),
  identity: about(z.boolean(), "Hides the tool from a caller without an id.", "optional"),
  pins: about(z.record(z.string(), text), "Arguments set from the caller, such as `caller.tenant`.", "optional"),
  scope: about(z.record(z.string(), scopeShape), "Bounds on arguments. Dots reach into objects.", "optional"),
  target: about(names, "Arguments that the audit log may show.", "optional"),
  secret: about(names, "Arguments that nothing stores or shows to an approver.", "optional"),
  cost: about(z.union([amount, text]), "What one call costs in budgets: a number or CEL.", "optional"),
  approval: about(approvalShape, "Replaces the class's approval settings.", "optional"),
  labels: about(names, "Labels that join `run.labels` once a call is allowed.", "optional"),
  vouches: about(z.record(z.string(), names), "Paths in the result whose values get an origin, by kind.", "optional"),
  mentions: about(z.record(z.string(), names), "Paths to text whose links get an origin, by kind.", "optional"),
  returns: about(names, "The only paths of the result that reach the model.", "optional"),
  outcome: about(outcomeShape, "How to observe that this mutation worked.", "optional"),
  source: about(text, "One of `sources`. The schema then comes from the lock file.", "optional"),
  as: about(text, "The tool's name at its source, if that differs.", "optional"),
});

const selectorShape = z.strictObject({
  ids: z.optional(names),
  roles: z.optional(names),
  tenants: z.optional(names),
  surfaces: z.optional(names),
  agents: z.optional(names),
  tasks: z.optional(names),
});

const grantShape = z.strictObject({
  to: about(z.union([z.literal("anyone"), selectorShape]), "Every key must match, by any one of its values."),
  tools: about(names, "Tools by exact name.", "optional"),
  sources: about(names, "Gives each tool that the policy names from these sources.", "optional"),
});

const coverage = {
  tools: about(names, "Tools that it covers. With neither tools nor classes it covers all.", "optional"),
  classes: about(names, "Classes that it covers.", "optional"),
};

const ruleShape = z.strictObject({
  id: about(text, "Shown as `rule` in decisions and in the log."),
  ...coverage,
  when: about(text, "CEL over `args`, `caller`, `tool`, `run` and `now`."),
  decision: about(z.enum(["deny", "needs_approval"]), "Rules only tighten."),
  reason: about(z.string(), "What the model is told. Name a way forward.", "optional"),
  approval: about(approvalShape, "Must be met as well as the tool's approval settings.", "optional"),
});

const budgetShape = z.strictObject({
  id: about(text, "Shown as `rule` in decisions. Its counters are stored under this id."),
  per: about(z.enum(["run", "caller", "tenant", "all"]), "Who shares one allowance."),
  window: about(duration, "A rolling window. Omitted, nothing frees up.", "optional"),
  ...coverage,
  limit: z.strictObject({
    calls: about(count, "Allowed calls.", "optional"),
    cost: about(amount, "The sum of the costs of allowed calls and of turns.", "optional"),
    time: about(duration, "Time since the run began.", "optional"),
    turns: about(count, "Turns of the model.", "optional"),
    retries: about(count, "Repeats of actions that were denied or reported failed.", "optional"),
  }),
});

const acceptanceShape = z.strictObject({
  warning: about(text, "The name of a `remit check` warning."),
  at: about(text, "Its subject, as `remit check` prints it."),
  reason: about(text, "Why it is fine here."),
});

export const policyShape = z.strictObject({
  $schema: z.optional(z.string()),
  version: about(z.literal(1), "The version of the policy format."),
  classes: about(z.record(z.string(), classShape), "Kinds of tool, each with its verdict."),
  approvers: about(z.record(z.string(), approverShape), "People who may sign approvals.", "optional"),
  approval: about(approvalShape, "The default approval settings.", "optional"),
  sources: about(z.record(z.string(), sourceShape), "Where tools run, for `remit mcp`.", "optional"),
  tools: about(z.record(z.string(), toolShape), "Every tool that exists. No other name does."),
  grants: about(z.array(grantShape), "Who gets which tools. Without a grant a tool is absent.", "optional"),
  rules: about(z.array(ruleShape), "Conditions that tighten a verdict.", "optional"),
  budgets: about(z.array(budgetShape), "Limits that hold across calls.", "optional"),
  accept: about(z.array(acceptanceShape), "Warnings of `remit check` that were looked at and accepted.", "optional"),
});

export type PolicyDocument = z.infer<typeof policyShape>;
export type ToolDocument = z.infer<typeof toolShape>;
export type GrantDocument = z.infer<typeof grantShape>;
export type SelectorDocument = z.infer<typeof selectorShape>;
export type RuleDocument = z.infer<typeof ruleShape>;
export type BudgetDocument = z.infer<typeof budgetShape>;
export type ApprovalDocument = z.infer<typeof approvalShape>;
