import { sha256 } from "../core/crypto.ts";
import { parseDuration } from "../core/duration.ts";
import { canonicalJson, type Json } from "../core/json.ts";
import { addTo, byKey } from "../core/lists.ts";
import { once } from "../core/once.ts";
import type { Approver, Budget, Grant, GrantCondition, Policy, Rule } from "../core/policy.ts";
import type { Compilation } from "./compilation.ts";
import { compileApproval, compileTool } from "./compile-tool.ts";
import { type Coverage, toolFinder } from "./coverage.ts";
import type { Links } from "./link.ts";
import type { BudgetDocument, GrantDocument, PolicyDocument, RuleDocument, SelectorDocument } from "./shape.ts";

const NONE: readonly never[] = [];

const SELECTOR_FIELDS = {
  ids: "id",
  roles: "roles",
  tenants: "tenant",
  surfaces: "surface",
  agents: "agent",
  tasks: "task",
} as const satisfies Record<keyof SelectorDocument, GrantCondition["field"]>;

/** Turns a valid document into what the core decides with. Each tool gets only what covers it. */
export function compilePolicy(within: Compilation, files: readonly string[]): Policy {
  const { document } = within;
  const budgetDocuments = byId(document.budgets);
  const attach = attacher(document);
  const grants = attach(document.grants ?? [], compileGrant);
  const rules = attach(byId(document.rules), (rule) => compileRule(within, rule));
  const budgets = attach(budgetDocuments, compileBudget);
  const verifiers = new Set(Object.values(document.tools).map(({ outcome }) => outcome?.tool));
  const tools = byKey(document.tools).map(([name, tool]) =>
    compileTool(within, name, tool, {
      grants: grants.get(name) ?? NONE,
      rules: rules.get(name) ?? NONE,
      budgets: budgets.get(name) ?? NONE,
      verifies: verifiers.has(name),
    }),
  );
  const tracksRuns = within.readsRun || budgetDocuments.some(({ per, limit }) => per === "run" || limit.time);
  const approvers = new Map(byKey(document.approvers).map(([name, entry]) => [name, compileApprover(name, entry)]));
  return Object.freeze({
    tools: new Map(tools.map((tool) => [tool.name, tool])),
    approvers,
    approversNow: () => approvers,
    generalBudgets: budgetDocuments.filter(({ tools, classes }) => !tools && !classes).map(compileBudget),
    tracksRuns,
    originKinds: within.originKinds,
    needsState: tracksRuns || budgetDocuments.length > 0,
    files,
    digest: once(() => digestOf(document, within.links)),
  });
}

/** Compiles each entry once, and lists it under every tool that it covers. */
function attacher(document: PolicyDocument) {
  const find = toolFinder(document);
  return <Entry extends Coverage, Compiled>(
    entries: readonly Entry[],
    compile: (entry: Entry, index: number) => Compiled,
  ) => {
    const byTool = new Map<string, Compiled[]>();
    entries.forEach((entry, index) => {
      const compiled = Object.freeze(compile(entry, index));
      // A rule or budget that names nothing covers every tool. Such a grant gives none.
      const covered = find(entry) ?? ("to" in entry ? [] : Object.keys(document.tools));
      for (const tool of covered) addTo(byTool, tool, compiled);
    });
    return byTool;
  };
}

/** The grants that name a source as a whole, and so give its resources and prompts. */
export function sourceGrants({ grants = [] }: PolicyDocument, source: string): Grant[] {
  return grants.flatMap((grant, index) => (grant.sources?.includes(source) ? compileGrant(grant, index) : []));
}

function compileGrant({ to }: GrantDocument, index: number): Grant {
  const selector = Object.entries(to === "anyone" ? {} : to) as [keyof SelectorDocument, string[]][];
  return {
    index,
    conditions: selector.map(([key, values]) => ({ field: SELECTOR_FIELDS[key], values: new Set(values) })),
  };
}

function compileRule(within: Compilation, { id, when, decision, reason, approval }: RuleDocument): Rule {
  const { evaluate, references } = within.expression(when, "boolean");
  const verdict = decision === "deny" ? "denies this call" : "asks for approval";
  return {
    id,
    when: evaluate,
    decision,
    reason: reason || `Rule "${id}" ${verdict}, because ${when}.`,
    approval: compileApproval(approval),
    readsClock: references.some(({ root }) => root === "now"),
  };
}

function compileBudget({ id, per, window, limit }: BudgetDocument): Budget {
  const milliseconds = (text: string | undefined) => (text === undefined ? undefined : parseDuration(text));
  return { id, per, window: milliseconds(window), limit: { ...limit, time: milliseconds(limit.time) } };
}

function compileApprover(name: string, entry: NonNullable<PolicyDocument["approvers"]>[string]): Approver {
  return Object.freeze({ name, keys: entry.keys, groups: entry.groups ?? [], tenants: entry.tenants });
}

function byId<Entry extends { id: string }>(entries: readonly Entry[] = []): Entry[] {
  return entries.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}

/** Keys are left out, so that enrolling or replacing one does not void the actions that wait. */
function digestOf({ $schema: _, accept: __, approvers, ...rest }: PolicyDocument, { routes }: Links): string {
  const locked =
    routes.size > 0 ? byKey(Object.fromEntries(routes)).map(([, { definition }]) => definition) : undefined;
  const withoutKeys = Object.entries(approvers ?? {}).map(([name, entry]) => [name, { ...entry, keys: undefined }]);
  return sha256(canonicalJson({ ...rest, locked, approvers: Object.fromEntries(withoutKeys) } as unknown as Json));
}
