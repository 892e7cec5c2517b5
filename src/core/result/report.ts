import { executionId, findOpenCall, notesOf } from "../allowed-calls.ts";
import { bucketsOf } from "../budget/budget.ts";
import { noteAttempt } from "../budget/retries.ts";
import { learnFromResult } from "../flow/origins.ts";
import type { Denied, Refusal, ResultReply } from "../reply.ts";
import type { ResultRequest } from "../request.ts";
import type { Run } from "../run.ts";
import { eventFor, refuse, type Step } from "../step.ts";
import { shownResult } from "./fence.ts";
import { type Progress, reportCheck, reportMutation, spokenOf } from "./outcome.ts";

const TOOL_GONE: Refusal = { code: "invalid_request", why: "The policy no longer names the tool of this call." };

/** Takes what came of an allowed call, and gives back what the model may see of it. */
export function reportResult(step: Step, request: ResultRequest, run: Run): ResultReply | Denied {
  const call = findOpenCall(step, run, request);
  if ("code" in call) return refuse(step, request, call);
  const tool = step.policy.tools.get(call.tool);
  if (tool === undefined) return refuse(step, request, TOOL_GONE);

  const { attempt, passed, verifies = [] } = notesOf(call);
  if (request.ok === true && passed !== undefined) learnFromResult(step, run, tool, passed, request.result);
  if (request.ok === false) noteAttempt(step, bucketsOf(step, tool.budgets, request.caller, run), attempt, true);
  let progress: Progress[];
  if (call.standing !== undefined) {
    progress = [reportMutation(step, run, call, tool, request.ok)];
  } else {
    step.effects.push({ type: "updateCall", owner: run.caller, call: { ...call, open: false, notes: {} } });
    progress = reportCheck(step, run, request, verifies);
  }

  const execution = executionId(call.execution);
  for (const { outcome, verifies } of progress.length > 0 ? progress : [{} as Progress]) {
    const details = { tool: tool.name, execution, ok: request.ok ?? undefined, outcome, verifies };
    step.events?.push(eventFor(step, "result", request, details));
  }
  return {
    id: request.id,
    op: "result",
    execution,
    ...shownResult(tool, request),
    ...spokenOf(step, run, request, progress),
  };
}
