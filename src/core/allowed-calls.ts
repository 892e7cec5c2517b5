import type { JsonObject } from "./json.ts";
import type { Check, Refusal } from "./reply.ts";
import type { ResultRequest } from "./request.ts";
import type { Run } from "./run.ts";
import type { CallRecord } from "./state.ts";
import type { Step } from "./step.ts";
import { numbering } from "./text.ts";

/** What an allowed call leaves for the time when its result comes. */
export type CallNotes = {
  /** Marks the action as failed, for budgets that count retries. */
  readonly attempt?: string | undefined;
  /** For a tool that vouches: keyed hashes of what the model passed, which its result must not vouch for. */
  readonly passed?: string | undefined;
  /** For a mutation with an `outcome`: the read to make, and the arguments that `expect` needs. */
  readonly check?: Check | undefined;
  readonly args?: JsonObject | undefined;
  /** For a mutation that was reported: when to stop looking. */
  readonly deadline?: number | undefined;
  /** For a read: the mutations that waited for it. */
  readonly verifies?: readonly number[] | undefined;
};

export function notesOf(call: CallRecord): CallNotes {
  return call.notes ?? {};
}

export const executionId = numbering("x");

const UNKNOWN: Refusal = {
  code: "invalid_request",
  why: "No allowed call of this caller and run waits for this result. Send its execution, once.",
};
const AMBIGUOUS: Refusal = { code: "invalid_request", why: "Several allowed calls have this id. Send the execution." };

/** The one allowed call that a result belongs to. */
export function findOpenCall(step: Step, run: Run, { execution, id }: ResultRequest): CallRecord | Refusal {
  if (execution !== undefined && !/^x[1-9]\d{0,14}$/.test(execution)) return UNKNOWN;
  const query = execution !== undefined ? { execution: Number(execution.slice(1)) } : id !== null && { id };
  const [call, other] = query ? step.facts.calls(run.caller, run.id, query).filter(({ open }) => open) : [];
  return other === undefined ? (call ?? UNKNOWN) : AMBIGUOUS;
}
