import { type CallNotes, executionId } from "./allowed-calls.ts";
import { type Settlement, settle } from "./approval/settle.ts";
import { targetOf } from "./arguments.ts";
import { type Bucket, bucketsOf, overrun, spend } from "./budget/budget.ts";
import { NOTHING, type Usage } from "./budget/counter.ts";
import { attemptKey, isRetry, noteAttempt } from "./budget/retries.ts";
import { echoMarks } from "./flow/echo.ts";
import { findTool, type Judgement, judge } from "./judge.ts";
import type { Tool } from "./policy.ts";
import type { Allowed, Decision, Denied, NeedsApproval, Refusal } from "./reply.ts";
import type { CallRequest } from "./request.ts";
import { planCheck, waitingFor } from "./result/outcome.ts";
import { changeRun, type Run } from "./run.ts";
import { type CallRecord, weightOf } from "./state.ts";
import { type EventDetails, eventFor, refuse, type Step } from "./step.ts";
import { shorten } from "./text.ts";

/** One try at a tool call, with the budgets that cover it. */
interface Attempt {
  readonly step: Step;
  readonly request: CallRequest;
  readonly run: Run;
  /** Undefined if the caller has no such tool. */
  readonly judgement: Judgement | undefined;
  readonly buckets: readonly Bucket[];
  /** Names the action, where a budget counts retries. */
  readonly key: string | undefined;
}

const NO_BUCKETS: readonly Bucket[] = [];

/** The policy's checks come first, then budgets, then approval: so an approval lifts no denial and is not spent on one. */
export function decideCall(step: Step, request: CallRequest, run: Run): Decision {
  const tool = findTool(step, request);
  if ("code" in tool) return deny(attemptOf(step, request, run, undefined), tool);
  const judgement = judge(step, request, tool, run);
  const attempt = attemptOf(step, request, run, judgement);
  const refusal = judgement.refusal ?? budgetRefusal(attempt, 1, judgement.cost);
  if (refusal !== undefined) return deny(attempt, refusal);

  const settlement = settle(step, request, judgement);
  if (settlement.state !== "unneeded") step.trace?.(traceOf(settlement));
  if (settlement.state === "waiting") return ask(attempt, judgement, settlement);
  if (settlement.state !== "refused") return allow(attempt, judgement, settlement);
  return deny(attempt, settlement.refusal, { approval: settlement.id, approvers: settlement.approvers });
}

function attemptOf(step: Step, request: CallRequest, run: Run, judgement: Judgement | undefined): Attempt {
  // An absent tool meets only the general budgets, as one that never existed does.
  const budgets = judgement?.tool.budgets ?? step.policy.generalBudgets;
  if (budgets.length === 0) return { step, request, run, judgement, buckets: NO_BUCKETS, key: undefined };
  const buckets = bucketsOf(step, budgets, request.caller, run);
  const key = attemptKey(step, buckets, run, request.tool, request.arguments);
  return { step, request, run, judgement, buckets, key };
}

function useOf({ step, key }: Attempt, bucket: Bucket, calls: number, cost: number): Usage {
  return { calls, cost, turns: 0, retries: isRetry(step, bucket, key) ? 1 : 0 };
}

function budgetRefusal(attempt: Attempt, calls: number, cost: number): Refusal | undefined {
  let first: Refusal | undefined;
  for (const bucket of attempt.buckets) {
    const refusal = overrun(attempt.step, bucket, useOf(attempt, bucket, calls, cost), attempt.run);
    first ??= refusal;
  }
  return first;
}

/** A denied call is not counted, except as a retry. Past that limit the model hears it, so that it stops trying. */
function deny(attempt: Attempt, refusal: Refusal, details?: EventDetails): Denied {
  const { step, request, run, buckets, key } = attempt;
  let given = refusal;
  for (const bucket of buckets) {
    if (!isRetry(step, bucket, key)) continue;
    const retry = { ...NOTHING, retries: 1 };
    if (bucket.counter.used.retries < (bucket.budget.limit.retries ?? 0)) spend(step, bucket, retry);
    else if (given.code !== "budget_exceeded") given = overrun(step, bucket, retry, run) ?? given;
  }
  noteAttempt(step, buckets, key, true);
  return refuse(step, request, given, step.events && { ...subjectOf(attempt), ...details });
}

function ask(attempt: Attempt, judgement: Judgement, settlement: Settlement & { state: "waiting" }): NeedsApproval {
  const { step, request } = attempt;
  const { tool, context, concerns } = judgement;
  const { reason, approval } = settlement;
  const rule = concerns.find((concern) => concern.rule !== undefined)?.rule;
  step.events?.push(
    eventFor(step, "decision", request, {
      tool: tool.name,
      target: targetOf(tool, context.args),
      decision: "needs_approval",
      code: "approval_required",
      why: concerns.map(({ why }) => why).join(" "),
      rule,
      approval: approval.route === "host" ? undefined : approval.id,
    }),
  );
  return { id: request.id, decision: "needs_approval", code: "approval_required", reason, rule, approval };
}

function allow(attempt: Attempt, judgement: Judgement, settlement: Settlement): Allowed {
  const { step, request, run, buckets, key } = attempt;
  const { tool, cost, context } = judgement;
  for (const bucket of buckets) spend(step, bucket, useOf(attempt, bucket, 1, cost));
  noteAttempt(step, buckets, key, false);
  changeRun(step, run, { calls: 1, cost, labels: tool.labels });
  const execution = executionId(rememberCall(attempt, tool, notesFor(attempt, judgement)));

  const approval = settlement.state === "approved" ? settlement : undefined;
  const code = approval ? "approved" : "allowed";
  step.events?.push(
    eventFor(step, "decision", request, {
      tool: tool.name,
      target: targetOf(tool, context.args),
      decision: "allow",
      code,
      approval: approval?.id,
      approvers: approval?.approvers,
      execution,
    }),
  );
  const reason = approval ? `Approved by ${approval.approvers.join(" and ")}.` : "Allowed.";
  const reply: Allowed = { id: request.id, decision: "allow", code, reason, arguments: context.args, execution };
  return approval ? { ...reply, approvers: [...approval.approvers] } : reply;
}

function notesFor({ step, request, run, key }: Attempt, { tool, context }: Judgement): CallNotes | undefined {
  const passed = tool.vouchers.length > 0 ? echoMarks(step.facts.secret, request.arguments) : undefined;
  if (key === undefined && passed === undefined && tool.outcome === undefined && !tool.verifies) return undefined;
  return {
    attempt: key,
    passed,
    verifies: tool.verifies ? waitingFor(step, run, tool, context.args) : undefined,
    ...(tool.outcome && planCheck(tool.outcome, context)),
  };
}

function rememberCall({ step, request, run }: Attempt, tool: Tool, notes: CallNotes | undefined): number {
  const { id } = request;
  const execution = step.facts.nextExecution();
  const standing = tool.mutates ? "unverified" : undefined;
  const call: CallRecord = { execution, run: run.id, id, tool: tool.name, open: true, standing, notes };
  const weight = weightOf((typeof id === "string" ? id.length : 0) + (notes ? JSON.stringify(notes).length : 0));
  step.effects.push({ type: "addCall", owner: run.caller, call, weight });
  return execution;
}

function subjectOf({ request, judgement }: Attempt): EventDetails {
  return { tool: shorten(request.tool, 200), target: judgement && targetOf(judgement.tool, judgement.context.args) };
}

function traceOf(settlement: Exclude<Settlement, { state: "unneeded" }>) {
  const check = "approval";
  const name = settlement.state;
  if (settlement.state === "approved") return { check, name, verdict: "allow", saw: settlement.approvers } as const;
  if (settlement.state === "refused") return { check, name, verdict: "deny", objection: settlement.refusal } as const;
  return { check, name, verdict: "needs_approval", objection: { why: settlement.reason } } as const;
}
