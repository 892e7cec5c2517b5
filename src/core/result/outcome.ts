import { type CallNotes, executionId, notesOf } from "../allowed-calls.ts";
import { keyedHash } from "../crypto.ts";
import { DAY } from "../duration.ts";
import type { Variables } from "../expression.ts";
import { canonicalJson, type Json, type JsonObject } from "../json.ts";
import type { Outcome, Tool } from "../policy.ts";
import type { Check, ResultReply } from "../reply.ts";
import type { ResultRequest } from "../request.ts";
import type { Run } from "../run.ts";
import type { CallRecord } from "../state.ts";
import { type Address, read, remove, reread, type Step, write } from "../step.ts";
import type { Standing } from "../verdict.ts";

export type Progress = Pick<ResultReply, "outcome" | "verifies" | "check">;

/** How many mutations one read can settle. Earlier ones stay as they stand. */
const WAITING_PER_CHECK = 64;

/** When a mutation is allowed: works out its check. If that fails there is none, and the mutation stays unverified. */
export function planCheck({ tool, arguments: makers, reads }: Outcome, variables: Variables): CallNotes {
  try {
    const check = {
      tool,
      arguments: Object.fromEntries(makers.map(([name, make]) => [name, make(variables) as Json])),
    };
    const kept = Object.entries(variables.args).filter(([name]) => reads === "all" || reads.includes(name));
    // A copy, since the arguments go on to the handler, which may change them.
    return structuredClone({ check, args: Object.fromEntries(kept) });
  } catch {
    return {};
  }
}

/** When a read is allowed: the mutations that wait for just this read. One made before a mutation ended proves nothing. */
export function waitingFor(step: Step, run: Run, tool: Tool, args: JsonObject): readonly number[] | undefined {
  return read<number[]>(step, checkAddress(step, run, { tool: tool.name, arguments: args }));
}

/** When a mutation is reported: its standing, and the check that could prove it. */
export function reportMutation(step: Step, run: Run, call: CallRecord, tool: Tool, ok: boolean | null): Progress {
  const { check, args } = notesOf(call);
  if (ok === false || tool.outcome === undefined || check === undefined) {
    return { outcome: setStanding(step, run, call, ok === false ? "failed" : "unverified", {}) };
  }
  const deadline = step.facts.now + tool.outcome.within;
  const address = checkAddress(step, run, check);
  const waiting = [...(read<number[]>(step, address) ?? []), call.execution];
  write(step, address, waiting.slice(-WAITING_PER_CHECK), deadline + DAY);
  return {
    outcome: setStanding(step, run, call, "unverified", { check, args, deadline }),
    check: structuredClone(check),
  };
}

/** When a check is reported: settles each mutation that waited for it, oldest first. */
export function reportCheck(step: Step, run: Run, request: ResultRequest, executions: readonly number[]): Progress[] {
  return executions
    .flatMap((execution) => step.facts.calls(run.caller, run.id, { execution }))
    .flatMap((mutation) => observe(step, run, request, mutation) ?? []);
}

/** One read may settle several mutations, and a reply speaks of one: the one asked about, or else the latest. */
export function spokenOf(step: Step, run: Run, { verifies }: ResultRequest, progress: readonly Progress[]): Progress {
  if (verifies === undefined) {
    const check = progress.find((other) => other.check)?.check;
    return { ...progress.at(-1), ...(check && { check }) };
  }
  const found = progress.find((other) => other.verifies === verifies);
  if (found !== undefined) return found;
  // Another read has settled it already.
  const [mutation] = step.facts.calls(run.caller, run.id, { execution: Number(verifies.slice(1)) });
  return { outcome: mutation?.standing, verifies };
}

function observe(step: Step, run: Run, request: ResultRequest, mutation: CallRecord): Progress | undefined {
  const notes = notesOf(mutation);
  const { check, args = {}, deadline = 0 } = notes;
  const verifies = executionId(mutation.execution);
  const tool = step.policy.tools.get(mutation.tool);
  if (check === undefined || tool?.outcome === undefined) return { outcome: mutation.standing, verifies };
  const { now } = step.facts;
  const variables = { args, caller: request.caller, tool, run: run.view, now, result: request.result };
  const standing = (request.ok === true ? standingBy(tool.outcome, variables) : undefined) ?? mutation.standing;
  const isFinal = standing === "verified" || now >= deadline;
  const outcome = setStanding(step, run, mutation, standing ?? "unverified", isFinal ? {} : notes);
  if (!isFinal) return { outcome, verifies, check: structuredClone(check) };
  const address = checkAddress(step, run, check);
  const others = reread<number[]>(step, address)?.filter((execution) => execution !== mutation.execution) ?? [];
  if (others.length > 0) write(step, address, others, now + tool.outcome.within + DAY);
  else remove(step, address);
  return { outcome, verifies };
}

/** A condition that cannot be evaluated has observed nothing. */
function standingBy({ expect }: Outcome, variables: Variables): Standing | undefined {
  try {
    return expect(variables) === true ? "verified" : "failed";
  } catch {
    return undefined;
  }
}

function setStanding(step: Step, run: Run, call: CallRecord, standing: Standing, notes: CallNotes): Standing {
  step.effects.push({ type: "updateCall", owner: run.caller, call: { ...call, open: false, standing, notes } });
  return standing;
}

/** Pinned arguments are the same for every call of this caller, so a check may name them or not. */
function checkAddress(step: Step, run: Run, { tool, arguments: args }: Check): Address {
  const pins = step.policy.tools.get(tool)?.pins ?? [];
  const chosen = Object.entries(args).filter(([name]) => !pins.some(({ argument }) => argument === name));
  const key = keyedHash(step.facts.secret, canonicalJson([tool, Object.fromEntries(chosen)]));
  return { kind: "check", owner: run.owner, key };
}
