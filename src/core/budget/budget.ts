import { add, exceeds } from "../decimal.ts";
import { formatDuration, isoTime } from "../duration.ts";
import type { Budget } from "../policy.ts";
import type { Refusal } from "../reply.ts";
import type { Caller } from "../request.ts";
import type { Run } from "../run.ts";
import type { Address, Step } from "../step.ts";
import { type Counter, counted, freesAt, type Usage } from "./counter.ts";
import { readCounter, withEarlierSlots, writeCounter } from "./stored-counter.ts";

/** One budget's allowance for one run, caller or tenant, or for all. */
export interface Bucket {
  readonly budget: Budget;
  readonly address: Address;
  readonly counter: Counter;
}

export function bucketsOf(step: Step, budgets: readonly Budget[], caller: Caller, run: Run): Bucket[] {
  return budgets.map((budget) => {
    // A counter without a window has no times in it, so it cannot carry over when a window is added.
    const key = `${budget.window === undefined ? "total" : "rolling"} ${budget.id}`;
    const address: Address = { kind: "counter", owner: ownerOf(budget, caller, run), key };
    return { budget, address, counter: readCounter(step, address, budget.window) };
  });
}

function ownerOf({ per }: Budget, caller: Caller, run: Run): string {
  if (per === "run") return run.owner;
  if (per === "caller") return `caller ${run.caller}`;
  return per === "tenant" ? `tenant ${caller.tenant ?? ""}` : "all";
}

/** Refuses a use that would pass one of the bucket's limits. */
export function overrun(step: Step, { budget, address, counter }: Bucket, use: Usage, run: Run): Refusal | undefined {
  const { id, limit, window } = budget;
  const { now } = step.facts;
  let objection: Refusal | undefined;
  const passed = passedLimit(budget, counter.used, use);
  if (limit.time !== undefined && now - run.record.started > limit.time) {
    const why = `Budget "${id}" is used up: a run may take ${formatDuration(limit.time)} of time. It does not free up in this run.`;
    objection = { code: "budget_exceeded", why, rule: id };
  } else if (passed !== undefined) {
    const fits = (used: Usage) => passedLimit(budget, used, use) === undefined;
    const free = window && freesAt(withEarlierSlots(step, address, counter), window, fits);
    const outlook = free
      ? `It frees up in ${formatDuration(free - now)}, at ${isoTime(free)}.`
      : `Waiting will not make room for this${budget.per === "run" ? " in this run" : ""}.`;
    const state = passed === "cost" && use.cost !== 0 ? "has too little left" : "is used up";
    const why = `Budget "${id}" ${state}: its limit on ${passed} is ${limit[passed]} ${extentOf(budget)}. ${outlook}`;
    objection = { code: "budget_exceeded", why, rule: id };
  }
  step.trace?.({ check: "budget", name: id, verdict: objection ? "deny" : "allow", saw: counter.used, objection });
  return objection;
}

function passedLimit({ limit }: Budget, used: Usage, use: Usage): keyof Usage | undefined {
  for (const measure of ["retries", "calls", "turns"] as const) {
    if (use[measure] > 0 && used[measure] + use[measure] > (limit[measure] ?? Infinity)) return measure;
  }
  // Model spend can overshoot. After that even a free call is refused, so that the run stops.
  return limit.cost !== undefined && exceeds(add(used.cost, use.cost), limit.cost) ? "cost" : undefined;
}

function extentOf({ per, window }: Budget): string {
  return `${per === "all" ? "for all callers" : `per ${per}`}${window ? ` in ${formatDuration(window)}` : ""}`;
}

export function spend(step: Step, { budget, address, counter }: Bucket, use: Usage): void {
  const { limit, window } = budget;
  const matters = (["calls", "turns", "retries", "cost"] as const).some((m) => limit[m] !== undefined && use[m] !== 0);
  if (!matters) return;
  writeCounter(step, address, counted(counter, use, window, step.facts.now), window);
}
