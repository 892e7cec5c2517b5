import type { Requirement, Tool } from "../core/policy.ts";
import type { LoadedPolicy } from "../policy/load.ts";
import { scopesIn } from "../policy/scope-kinds.ts";
import type { ScopeKinds } from "../policy/scope-shape.ts";
import type { RuleDocument, ToolDocument } from "../policy/shape.ts";

/** One tool of one policy, both as written and as compiled. */
export interface ToolFacts {
  readonly loaded: LoadedPolicy;
  readonly tool: Tool;
  readonly written: ToolDocument;
  /** The rules that cover it, as written. */
  readonly rules: readonly RuleDocument[];
}

/** By the tool's name, in order. */
export function toolFacts(loaded: LoadedPolicy): Map<string, ToolFacts> {
  const { document, policy } = loaded;
  const rules = new Map(document.rules?.map((rule) => [rule.id, rule]));
  return new Map(
    Array.from(policy.tools, ([name, tool]) => [
      name,
      {
        loaded,
        tool,
        written: document.tools[name] as ToolDocument,
        rules: tool.rules.map(({ id }) => rules.get(id) as RuleDocument),
      },
    ]),
  );
}

export function allScopes({ written }: ToolFacts): ScopeKinds[] {
  return Object.values(written.scope ?? {}).flatMap(scopesIn);
}

/** The CEL in a tool's scopes and cost. */
export function ownExpressions(facts: ToolFacts): string[] {
  return [...allScopes(facts).map((scope) => scope.in), facts.written.cost].filter((each) => typeof each === "string");
}

/** All CEL that bears on the tool's verdicts. */
export function expressionsOf(facts: ToolFacts): string[] {
  return [...facts.rules.map(({ when }) => when), ...ownExpressions(facts)];
}

/** Whether a call can need approval for a reason that brings no approval settings of its own. */
export function asksPlainly(facts: ToolFacts): boolean {
  const { decision, scopes, rules } = facts.tool;
  return (
    decision === "needs_approval" ||
    scopes.some(({ otherwise }) => otherwise === "needs_approval") ||
    rules.some((rule) => rule.decision === "needs_approval" && rule.approval === undefined) ||
    allScopes(facts).some(({ shell }) => shell?.ask?.length)
  );
}

export function mayAsk(facts: ToolFacts): boolean {
  return asksPlainly(facts) || facts.tool.rules.some(({ decision }) => decision === "needs_approval");
}

/** The approvers that a requirement names, directly or by group. */
export function signersOf({ policy }: LoadedPolicy, { by }: Pick<Requirement, "by">): string[] {
  if (by === "host") return [];
  return [...policy.approvers.values()]
    .filter(({ name, groups }) => by.includes(name) || groups.some((group) => by.includes(group)))
    .map(({ name }) => name);
}
