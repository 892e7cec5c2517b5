import type { Allowed, Check, ResultReply } from "../core/reply.ts";
import type { CallRequest, ResultRequest } from "../core/request.ts";
import { shownResult } from "../core/result/fence.ts";
import type { Gate } from "../gate/gate.ts";
import { decideAndAsk } from "./approval.ts";
import type { ExecuteOptions, Execution, Ran, Runner, Shown } from "./execution.ts";
import { pauses } from "./pauses.ts";
import { perform } from "./perform.ts";

interface Executor {
  readonly gate: Gate;
  readonly runner: Runner;
  readonly options: ExecuteOptions;
}

type Finished = Pick<ResultReply, "outcome" | "check"> & { readonly shown: Shown };

/**
 * Takes one call from verdict to outcome. Only `allow` reaches the runner. It rejects only before anything has run:
 * when the signal fires, or `confirm` or `onWaiting` throws.
 */
export async function execute(
  gate: Gate,
  call: CallRequest,
  runner: Runner,
  options: ExecuteOptions = {},
): Promise<Execution> {
  const executor = { gate, runner, options };
  const decision = await decideAndAsk(gate, markUnserved(runner, call), options);
  if (decision.decision !== "allow") return decision;
  const { shown, outcome, check } = await finish(executor, call, decision);
  const observed = check && (await observe(executor, call, decision.execution, check));
  return { ...decision, ...shown, ...(outcome && { outcome }), ...observed };
}

function markUnserved(runner: Runner, call: CallRequest): CallRequest {
  return runner.serves?.(call.tool) === false
    ? { ...call, absent: "The executor has no handler for this tool." }
    : call;
}

/** Runs an allowed call and reports it. `verifies` names the mutation whose standing is wanted. */
async function finish(
  { gate, runner, options }: Executor,
  call: CallRequest,
  allowed: Allowed,
  verifies?: string,
): Promise<Finished> {
  const { ok, result, withheld } = await perform(runner, call, allowed, options);
  const { id, caller, run } = call;
  const report: ResultRequest = { op: "result", id, caller, run, execution: allowed.execution, ok, result, verifies };
  const reply = await gate.answer(report);
  const tool = gate.policy.tools.get(call.tool);
  // The tool has run, so the model must hear of it even if the run was closed or the store lost meanwhile.
  const shown = { ok, ...(withheld === undefined ? tool && shownResult(tool, report) : { withheld }) };
  if (!("code" in reply)) return { shown, outcome: reply.outcome, check: reply.check };
  return { shown, outcome: tool?.mutates ? (ok === false ? "failed" : "unverified") : undefined };
}

/** Makes the outcome read through the gate, as the same caller, for as long as the gate asks for it. */
async function observe(executor: Executor, { tool, caller, run, cwd }: CallRequest, execution: string, check: Check) {
  const { gate, runner, options } = executor;
  const read = markUnserved(runner, { ...check, op: "call", id: null, caller, run, cwd, confirmed: false, tokens: [] });
  const within = gate.policy.tools.get(tool)?.outcome?.within ?? 0;
  // Each look counts in the caller's budgets, so a longer wait gets longer pauses, not more looks.
  const pause = pauses(options.signal, within / 10, performance.now() + within);
  const seen: { -readonly [Key in "outcome" | "observation"]?: Ran[Key] } = {};
  while (!options.signal?.aborted) {
    const decision = await gate.answer(read);
    if (decision.decision !== "allow") {
      seen.observation ??= { tool: check.tool, ok: null, withheld: `The check was not allowed. ${decision.reason}` };
      break;
    }
    const look = await finish(executor, read, decision, execution);
    seen.observation = { tool: check.tool, ...look.shown };
    if (look.outcome !== undefined) seen.outcome = look.outcome;
    if (look.check === undefined) break;
    await pause();
  }
  return seen;
}
