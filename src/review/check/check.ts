import { suggest } from "../../core/suggest.ts";
import { type Diagnostic, diagnose } from "../../policy/diagnostics.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { placeProblems } from "../../policy/place-problems.ts";
import { type ToolFacts, toolFacts } from "../tool-facts.ts";
import { approvalWarnings } from "./approvals.ts";
import { exfiltrationWarnings } from "./exfiltration.ts";
import { rootsOnDisk, rootWarnings } from "./roots.ts";
import { ruleWarnings } from "./rules.ts";
import { toolWarnings } from "./tools.ts";
import { WARNINGS, type Warning } from "./warning.ts";

export type PlacedWarning = Diagnostic &
  Pick<Warning, "warning" | "at" | "help"> & { readonly reason?: string | undefined };

export interface CheckReport {
  readonly warnings: readonly PlacedWarning[];
  /** Warnings about this machine. They fail nothing, since a policy is often checked far from where it runs. */
  readonly notes: readonly PlacedWarning[];
  /** Each has the `reason` that the policy gives. */
  readonly accepted: readonly PlacedWarning[];
}

export function checkPolicy(loaded: LoadedPolicy): CheckReport {
  const tools = [...toolFacts(loaded).values()];
  const found = [
    ...tools.flatMap(toolWarnings),
    ...ruleWarnings(loaded, tools),
    ...budgetWarnings(loaded, tools),
    ...approvalWarnings(loaded),
    ...exfiltrationWarnings(tools),
    ...rootWarnings(loaded),
  ];
  const placed = diagnose(loaded.file, loaded.text, placeProblems(loaded.text, withAcceptances(loaded, found)));
  const open = placed.filter(({ reason }) => reason === undefined);
  return {
    warnings: open.filter(({ warning }) => warning !== "missing-root"),
    notes: open.filter(({ warning }) => warning === "missing-root"),
    accepted: placed.filter(({ reason }) => reason !== undefined),
  };
}

function budgetWarnings({ document }: LoadedPolicy, tools: readonly ToolFacts[]): Warning[] {
  const spent = new Set(tools.flatMap(({ tool }) => (tool.cost ? tool.budgets.map(({ id }) => id) : [])));
  return (document.budgets ?? []).flatMap(({ id, limit, tools, classes }, index): Warning[] => {
    // Model spend counts in a budget that names no tools.
    if (limit.cost === undefined || spent.has(id) || (!tools && !classes)) return [];
    const message = `budget "${id}" limits cost, and none of its tools has one`;
    const help = 'Give those tools a "cost", or limit "calls".';
    return [{ warning: "idle-budget", at: id, place: ["budgets", index, "limit", "cost"], message, help }];
  });
}

/** Gives each accepted warning its reason, and adds a warning for each entry that accepts nothing. */
function withAcceptances(loaded: LoadedPolicy, found: readonly Warning[]) {
  const { accept = [] } = loaded.document;
  const roots = rootsOnDisk(loaded);
  const entries = new Map(accept.map((entry) => [`${entry.warning} ${entry.at}`, entry]));
  const used = new Set<unknown>();
  const judged = found.map((each) => {
    const byClass = each.class === undefined ? undefined : entries.get(`${each.warning} class:${each.class}`);
    const entry = entries.get(`${each.warning} ${each.at}`) ?? byClass;
    used.add(entry);
    return { ...each, reason: entry?.reason };
  });
  const unused = accept.flatMap((entry, index) => {
    // Enrolling a key is the first step with a new policy, and must not bring a warning of its own.
    const isEnrolled = entry.warning === "approver-without-key" && loaded.policy.approvers.has(entry.at);
    // A root that is here may be missing on the next machine.
    const isRoot = entry.warning === "missing-root" && roots.has(entry.at);
    if (used.has(entry) || isEnrolled || isRoot) return [];
    const isKnown = Object.hasOwn(WARNINGS, entry.warning);
    const warning: Warning = {
      warning: "unused-accept",
      at: entry.at,
      place: ["accept", index, isKnown ? "at" : "warning"],
      message: isKnown
        ? `there is no "${entry.warning}" warning at "${entry.at}" to accept`
        : `no warning is named "${entry.warning}"`,
      help: (isKnown ? undefined : suggest(entry.warning, Object.keys(WARNINGS))) ?? "Remove this entry.",
    };
    return { ...warning, reason: undefined };
  });
  return [...judged, ...unused];
}
