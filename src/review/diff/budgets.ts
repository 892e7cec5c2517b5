import { once } from "../../core/once.ts";
import type { Budget } from "../../core/policy.ts";
import type { BudgetDocument } from "../../policy/shape.ts";
import { sameExpression } from "../conditions.ts";
import { budgetInWords } from "../words.ts";
import type { ToolPair } from "./comparison.ts";
import { type Comparisons, compareKeys, type Finding, nothing } from "./finding.ts";

type BudgetPair = { old: Budget; now: Budget };

function about({ id }: Budget, change: string, unproved = false): Finding[] {
  return [{ key: "budgets", message: `Budget "${id}" ${change}`, unproved, check: "budget", name: id }];
}

const loosened = ({ old, now }: BudgetPair) =>
  about(old, `now allows ${budgetInWords(now)}, where it allowed ${budgetInWords(old)}.`);

const BUDGET: Comparisons<Omit<BudgetDocument, "tools" | "classes">, BudgetPair> = {
  id: nothing,
  per: ({ old, now }) =>
    old.per === now.per ? [] : about(old, `is kept per ${now.per}, not per ${old.per}, so it counts afresh.`, true),
  window: (pair) => {
    const [old = Infinity, now = Infinity] = [pair.old.window, pair.now.window];
    if (now < old) return loosened(pair);
    return now === Infinity && old !== now ? about(pair.old, "has lost its window, so it counts afresh.", true) : [];
  },
  limit: (pair) => {
    const isHigher = ([measure, most]: [string, number | undefined]) =>
      (pair.now.limit[measure as keyof Budget["limit"]] ?? Infinity) > (most ?? Infinity);
    return Object.entries(pair.old.limit).some(isHigher) ? loosened(pair) : [];
  },
};

/** Counters are stored by id, so only a budget with the same id goes on counting. */
export function budgetFindings(before: readonly Budget[], after: readonly Budget[]): Finding[] {
  const byId = new Map(after.map((budget) => [budget.id, budget]));
  const added = once(() => {
    const ids = new Set(before.map(({ id }) => id));
    return new Map(after.filter(({ id }) => !ids.has(id)).map((budget) => [budgetInWords(budget), budget]));
  });
  return before.flatMap((old) => {
    const now = byId.get(old.id);
    if (now !== undefined) return compareKeys(BUDGET, [old, now] as never, { old, now });
    const twin = added().get(budgetInWords(old));
    if (twin) return about(old, `gives way to "${twin.id}", whose counters are its own and may be empty.`, true);
    return about(old, `(${budgetInWords(old)}) no longer applies.`);
  });
}

export function costFindings({ before, after, policies }: ToolPair): Finding[] {
  const [old = 0, now = 0] = [before.written.cost, after.written.cost];
  if (sameExpression(String(old), String(now))) return [];
  const areNumbers = typeof old === "number" && typeof now === "number";
  const isHigher = old === 0 || (areNumbers && now > old);
  // A condition on `run.cost` may point either way.
  if (isHigher && !policies.before.readsRunCost()) return [];
  const message = `A call now costs ${now}, where it cost ${old}.`;
  return [{ key: "cost", message, unproved: isHigher || !areNumbers, check: "budget" }];
}
