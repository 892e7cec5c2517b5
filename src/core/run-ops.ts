import { executionId } from "./allowed-calls.ts";
import { bucketsOf, overrun, spend } from "./budget/budget.ts";
import { NOTHING } from "./budget/counter.ts";
import type { Denied, EndReply, TurnReply } from "./reply.ts";
import type { EndRequest, TurnRequest } from "./request.ts";
import { changeRun, currentRecord, endRun, type Run } from "./run.ts";
import { eventFor, refuse, type Step } from "./step.ts";

export function decideTurn(step: Step, request: TurnRequest, run: Run): TurnReply | Denied {
  const { cost } = request;
  const buckets = bucketsOf(step, step.policy.generalBudgets, request.caller, run);
  const refusal = buckets.map((bucket) => overrun(step, bucket, { ...NOTHING, turns: 1, cost }, run)).find(Boolean);
  // The money is spent by the time it is reported, so it counts even when the run may not go on.
  const turns = refusal === undefined ? 1 : 0;
  for (const bucket of buckets) spend(step, bucket, { ...NOTHING, turns, cost });
  changeRun(step, run, { turns, cost });
  if (refusal !== undefined) return refuse(step, request, refusal, { cost });
  step.events?.push(eventFor(step, "turn", request, { decision: "allow", code: "allowed", cost }));
  return { id: request.id, op: "turn", decision: "allow", code: "allowed", reason: "The run may go on." };
}

export function finishRun(step: Step, request: EndRequest, run: Run): EndReply {
  const record = currentRecord(step, run);
  const calls = step.facts.calls(run.caller, record.id, "all");
  const totals = { calls: Math.max(record.calls, calls.length), turns: record.turns, cost: Number(record.cost) };
  const mutations = calls.flatMap(({ execution, id, tool, standing }) =>
    standing === undefined ? [] : { execution: executionId(execution), id, tool, outcome: standing },
  );
  endRun(step, run);
  step.events?.push(eventFor(step, "end", request, { totals }));
  return { id: request.id, op: "end", totals, mutations };
}
