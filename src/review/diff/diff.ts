import { addTo } from "../../core/lists.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { PolicyDocument } from "../../policy/shape.ts";
import { listedBriefly } from "../words.ts";
import { budgetFindings } from "./budgets.ts";
import { Comparison, sideOf } from "./comparison.ts";
import { type Example, exampleFinder } from "./example.ts";
import { type Comparisons, compareKeys, type Finding, note, nothing } from "./finding.ts";
import { sourceFindings } from "./sources.ts";
import { toolFindings } from "./tool.ts";

export interface Change {
  readonly effect: "wider" | "possibly_wider";
  readonly key: string;
  readonly message: string;
  /** Empty for a change to the policy as a whole. */
  readonly tools: readonly string[];
  readonly example?: Example | undefined;
}

export interface Difference {
  /** False only if the new policy is proved to admit nothing that the old one does not. */
  readonly wider: boolean;
  readonly changes: readonly Change[];
  /** What has been tightened, in the tools that have not widened. */
  readonly narrowed: readonly { readonly key: string; readonly tools: readonly string[] }[];
  readonly notes: readonly string[];
}

interface DiffOptions {
  /** Count the side effects of tightening as widenings, not as notes. */
  readonly strict?: boolean | undefined;
  /** How many changes get a search for an example. */
  readonly examples?: number | undefined;
}

type Found = Finding & { readonly tools: string[] };

/** The keys whose narrowing refuses calls that were allowed. */
const REFUSING = [
  "grants",
  "identity",
  "class",
  "schema",
  "pins",
  "scope",
  "rules",
  "budgets",
  "cost",
  "approval",
  "approvers",
];

/** Most sections act through the tools that they cover, and are compared there. */
const POLICY: Comparisons<PolicyDocument, Comparison> = {
  $schema: nothing,
  version: nothing,
  accept: nothing,
  classes: nothing,
  approvers: nothing,
  approval: nothing,
  grants: nothing,
  rules: nothing,
  sources: sourceFindings,
  budgets: ({ before, after }) => budgetFindings(before.policy.generalBudgets, after.policy.generalBudgets),
  tools: ({ before, after }) =>
    before.policy.tracksRuns && !after.policy.tracksRuns
      ? [{ key: "runs", message: "Runs are no longer tracked, so one that has ended may go on." }]
      : [],
};

function compare(policies: Comparison, skipped?: ReadonlySet<string>): Found[] {
  const found = new Map<string, Found>();
  const add = (finding: Finding, tool?: string) => {
    const entry = found.get(finding.message) ?? { ...finding, tools: [] };
    found.set(finding.message, entry);
    if (tool !== undefined && entry.tools.at(-1) !== tool) entry.tools.push(tool);
  };
  for (const [name, facts] of policies.after.tools) {
    if (!skipped?.has(name)) for (const finding of toolFindings(policies, facts)) add(finding, name);
  }
  const documents = [policies.before.document, policies.after.document] as const;
  for (const finding of compareKeys(POLICY, documents, policies)) add(finding);
  return [...found.values()];
}

export async function diffPolicies(
  old: LoadedPolicy,
  now: LoadedPolicy,
  options: DiffOptions = {},
): Promise<Difference> {
  const [before, after] = [sideOf(old), sideOf(now)];
  const policies = new Comparison(before, after);
  const all = compare(policies);
  const widenings = all.filter(({ isNote }) => !isNote);
  // What would widen if the change were undone has narrowed.
  const undone = compare(new Comparison(after, before), new Set(widenings.flatMap(({ tools }) => tools)));
  const lost = undone.filter(({ isNote }) => !isNote);
  const refused = new Set(lost.flatMap(({ key, tools }) => (REFUSING.includes(key) ? tools : [])));
  const sideEffects = [
    ...all.filter(({ isNote }) => isNote),
    ...unsetLabels(policies, refused),
    ...freedBudgets(policies, refused),
  ];
  const found = options.strict ? [...widenings, ...sideEffects] : widenings;

  const findExample = exampleFinder(policies, options.examples ?? 25);
  const changes: Change[] = [];
  for (const finding of found) {
    const { key, message, tools, unproved } = finding;
    const example = await findExample(finding, tools[0]);
    changes.push({ effect: unproved && !example ? "possibly_wider" : "wider", key, message, tools, example });
  }
  const notes = [...(options.strict ? [] : sideEffects.map(noteInWords)), ...voidedActions(policies)];
  return { wider: changes.length > 0, changes, narrowed: narrowings(lost, widenings), notes };
}

function noteInWords({ tools, message }: Found): string {
  return tools.length > 0 ? `${listedBriefly(tools)}: ${message}` : message;
}

/** Every edit does this, so not even a strict comparison fails for it. */
function voidedActions({ before, after }: Comparison): string[] {
  const canSign = [...before.policy.approvers.values()].some(({ keys }) => keys.length > 0);
  if (!canSign || before.policy.digest() === after.policy.digest()) return [];
  return ["The digest changes, which voids the actions that wait and any rejections of them."];
}

/** A call that is now refused sets no label, so the calls after it meet another run. */
function unsetLabels({ before }: Comparison, refused: ReadonlySet<string>): Found[] {
  const isRead = (label: string) => before.labels().isRead(label);
  const tools = [...refused].filter((name) => before.policy.tools.get(name)?.labels.some(isRead));
  const message =
    "Calls that are now refused no longer label the run, so a condition on that label may hold less often.";
  return tools.length > 0 ? [{ ...note("labels", message), tools }] : [];
}

function freedBudgets({ before }: Comparison, refused: ReadonlySet<string>): Found[] {
  const ids = new Set([...refused].flatMap((name) => before.policy.tools.get(name)?.budgets.map(({ id }) => id) ?? []));
  const budgets = listedBriefly([...ids].map((id) => `"${id}"`));
  const message = `Calls that are now refused no longer use up ${budgets}, which leaves more for later calls.`;
  return ids.size > 0 ? [{ ...note("budgets", message), tools: [] }] : [];
}

function narrowings(lost: readonly Found[], found: readonly Found[]): Difference["narrowed"] {
  const widened = new Set(found.map(({ key }) => key));
  const byKey = new Map<string, (readonly string[])[]>();
  for (const { key, tools } of lost) if (tools.length > 0 || !widened.has(key)) addTo(byKey, key, tools);
  return Array.from(byKey, ([key, lists]) => ({ key, tools: [...new Set(lists.flat())] }));
}
