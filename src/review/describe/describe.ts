import { reaches, toolsOf } from "../../core/access.ts";
import { formatDuration } from "../../core/duration.ts";
import { addTo } from "../../core/lists.ts";
import type { Budget, Grant, Rule, Tool } from "../../core/policy.ts";
import type { Caller } from "../../core/request.ts";
import { counted } from "../../core/text.ts";
import type { Coverage } from "../../policy/coverage.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { PolicyDocument, RuleDocument, ToolDocument } from "../../policy/shape.ts";
import type { Source } from "../../policy/source.ts";
import { callerBeyond, isGiven, leastCallers, reachesSomeone } from "../audience.ts";
import { mayAsk, type ToolFacts, toolFacts } from "../tool-facts.ts";
import { approvalInWords, audienceInWords, budgetInWords, listed, scopeInWords } from "../words.ts";

/** More columns than this cannot be read, and would make the page grow with tools times grants. */
const MOST_COLUMNS = 16;

export type Description = ReturnType<typeof describePolicy>;
export type ToolDescription = Description["tools"][number];

type Sayings = { [Key in keyof ToolDocument]-?: (value: NonNullable<ToolDocument[Key]>, facts: ToolFacts) => string[] };

const elsewhere = () => [];
const ifAny = (items: readonly string[], say: (list: string) => string) =>
  items.length > 0 ? [say(listed(items))] : [];

/** What each key of a tool says, in the order shown. A new key does not compile until it is here. */
const SAYINGS: Sayings = {
  class: elsewhere,
  description: elsewhere,
  approval: elsewhere,
  as: elsewhere,
  identity: elsewhere,
  schema: (schema) => (schema === true ? ["Takes any arguments"] : []),
  pins: (pins) => Object.entries(pins).map(([name, from]) => `${name} is set from ${from}`),
  scope: (scopes) => Object.entries(scopes).map(([name, scope]) => scopeInWords(name, scope)),
  cost: (cost) => [`Costs ${cost}`],
  labels: (labels) => ifAny(labels, (list) => `Labels the run ${list}`),
  vouches: (kinds) => Object.entries(kinds).map(([kind, paths]) => `Vouches for ${listed(paths)} as ${kind}`),
  mentions: (kinds) => Object.entries(kinds).map(([kind, paths]) => `Vouches for links in ${listed(paths)} as ${kind}`),
  returns: (paths) => [paths.length > 0 ? `The model sees only ${listed(paths)}` : "The model sees none of the result"],
  outcome: ({ tool, expect }) => [`Verified by ${tool}, expecting ${expect}`],
  target: (names) => ifAny(names, (list) => `The log shows ${list}`),
  secret: (names) => ifAny(names, (list) => `Keeps ${list} secret`),
  source: (source, { written }) => [`Runs at ${source}${written.as ? `, as ${written.as}` : ""}`],
};

const isGeneral = ({ tools, classes }: Coverage) => tools === undefined && classes === undefined;

function coverageInWords({ tools = [], classes = [] }: Coverage): string {
  return tools.length + classes.length === 0
    ? "every tool"
    : listed([...tools, ...classes.map((name) => `class ${name}`)]);
}

function ruleInWords({ when, decision }: RuleDocument, rule: Rule | undefined): string {
  const extra = rule?.approval ? `, also by ${approvalInWords(rule.approval)},` : "";
  return `${decision === "deny" ? "denied" : `needs approval${extra}`} when ${when}`;
}

/** Rules and budgets that cover every tool are told once, in their own sections. */
function limitsOf(facts: ToolFacts, general: ReadonlySet<string>): string[] {
  const { tool, written, rules } = facts;
  const needs = [...new Set(tool.needs.map((path) => `caller.${path.join(".")}`))];
  return [
    ...ifAny(needs, (list) => `Only for a caller with ${list}`),
    ...Object.entries(SAYINGS).flatMap(([key, say]) => {
      const value = written[key as keyof ToolDocument];
      return value === undefined ? [] : say(value as never, facts);
    }),
    ...rules.flatMap((rule, at) => (isGeneral(rule) ? [] : `Rule ${rule.id}: ${ruleInWords(rule, tool.rules[at])}`)),
    ...tool.budgets.flatMap((budget) =>
      general.has(budget.id) ? [] : `Budget ${budget.id}: ${budgetInWords(budget)}`,
    ),
    ...(mayAsk(facts) && (tool.approval || tool.decision !== "allow")
      ? [`Approval is by ${approvalInWords(tool.approval)}`]
      : []),
  ];
}

/** The grants with one selector, taken together. */
function audiencesOf(tools: readonly Tool[]) {
  const names = new Map<Grant, string>();
  const toolsFor = new Map<string, string[]>();
  const grantFor = new Map<string, Grant>();
  const whoGets = new Map<string, string[]>();
  for (const { name, grants } of tools) {
    for (const grant of grants) if (!names.has(grant)) names.set(grant, audienceInWords(grant));
    const reached = new Map(grants.filter(reachesSomeone).map((grant) => [names.get(grant) as string, grant]));
    for (const [who, grant] of reached) {
      addTo(toolsFor, who, name);
      grantFor.set(who, grant);
    }
    whoGets.set(name, [...reached.keys()]);
  }
  const audiences = Array.from(toolsFor, ([who, tools]) => ({ who, tools, grant: grantFor.get(who) as Grant }));
  return { whoGets, audiences: audiences.sort((a, b) => a.grant.index - b.grant.index) };
}

/** Addresses and headers may hold credentials, so they are left out. */
function describeSource(source: Source) {
  const { resources = [], prompts = [], sampling = false } = source.kind === "mcp" ? source.settings : {};
  const terms = [`calls time out after ${formatDuration(source.timeout)}`];
  if (resources.length > 0) terms.push(`serves ${counted(resources.length, "resource")}`);
  if (prompts.length > 0) terms.push(`serves ${counted(prompts.length, "prompt")}`);
  if (sampling) terms.push("may ask the client's model for text");
  return { name: source.name, kind: source.kind, terms };
}

/** The tools that grants give to all callers of an audience. */
function givenToAll(audience: Grant, tools: readonly Tool[]): Tool[] {
  // Any one of its callers rules out most tools, at less cost than the proof.
  const [sample = {}] = leastCallers(audience.conditions);
  return tools.filter(
    ({ grants }) => grants.some((each) => reaches(each, sample)) && callerBeyond(audience, grants) === undefined,
  );
}

/** All that a policy says, in words, and what each of `callers` gets. */
export function describePolicy(loaded: LoadedPolicy, callers: readonly Caller[] = []) {
  const { policy, document, links } = loaded;
  const all = [...toolFacts(loaded).values()];
  const given = all.filter(({ tool }) => isGiven(tool));
  const tools = given.map(({ tool }) => tool);
  const { whoGets, audiences } = audiencesOf(tools);
  const general = new Set(policy.generalBudgets.map(({ id }) => id));
  const namesOf = (list: readonly Tool[]) => list.map(({ name }) => name);
  const byId = <Entry extends Rule | Budget>(entries: Entry[]) => new Map(entries.map((entry) => [entry.id, entry]));
  const rules = byId(all.flatMap(({ tool }) => tool.rules));
  const budgets = byId([...policy.generalBudgets, ...all.flatMap(({ tool }) => tool.budgets)]);

  const sections = {
    tools: given.map((facts) => {
      const { name, class: toolClass, decision, description } = facts.tool;
      return {
        name,
        class: toolClass,
        decision,
        description,
        who: whoGets.get(name) ?? [],
        limits: limitsOf(facts, general),
      };
    }),
    grants: audiences.map(({ who, tools }) => ({ who, tools })),
    classes: Object.entries(document.classes).map(([name, { decision, description }]) => ({
      name,
      decision,
      description,
    })),
    rules: (document.rules ?? []).map((rule) => {
      return {
        id: rule.id,
        covers: coverageInWords(rule),
        effect: ruleInWords(rule, rules.get(rule.id)),
        reason: rule.reason,
      };
    }),
    budgets: (document.budgets ?? []).map((written) => {
      const budget = budgets.get(written.id);
      return {
        id: written.id,
        covers: coverageInWords(written),
        limit: budget ? budgetInWords(budget) : "covers no tool",
      };
    }),
    approvers: Array.from(policy.approvers.values(), ({ name, groups, tenants, keys }) => ({
      name,
      groups,
      tenants,
      keys: keys.length,
    })),

    sources: Array.from(links.sources.values(), describeSource),
    accept: document.accept ?? [],
  } satisfies Record<Exclude<keyof PolicyDocument, "$schema" | "version" | "approval">, unknown>;

  return {
    version: 1,
    policy: loaded.file,
    digest: policy.digest(),
    /** What a caller with no identity gets. */
    anonymous: namesOf(toolsOf(policy, {})),
    callers: callers.map((caller) => ({ caller, tools: namesOf(toolsOf(policy, caller)) })),
    matrix: audiences
      .slice(0, MOST_COLUMNS)
      .map(({ who, grant }) => ({ who, tools: namesOf(givenToAll(grant, tools)) })),
    never: all.flatMap(({ tool }) => (tool.decision === "never" ? tool.name : [])),
    ungranted: all.flatMap(({ tool }) => (tool.decision === "never" || isGiven(tool) ? [] : tool.name)),
    ...sections,
  };
}
