// Remit's own log. It lacks most arguments, so its calls are not replayed: each keeps the verdict that it got.

import type { AuditRecord } from "../../../audit/record.ts";
import type { AuditEvent } from "../../../core/event.ts";
import { asText } from "../../../core/json.ts";
import { callerKey } from "../../../core/request.ts";
import type { Gap, Place, SeenCall } from "../task.ts";

export interface LoggedRun {
  readonly name: string;
  readonly calls: SeenCall[];
  readonly allowed: Map<string | undefined, SeenCall>;
  /** By request id, the latest call if it was refused. */
  readonly refused: Map<unknown, SeenCall>;
}

/** Sorts records into runs. A run belongs to its caller. */
export class LoggedRuns {
  readonly gaps: Gap[] = [];
  readonly #runs = new Map<string, LoggedRun>();

  add(record: AuditRecord | undefined, place: Place): void {
    if (record === undefined || !hasSoundTexts(record)) {
      this.gaps.push({ place, why: "It is not a record of Remit's log." });
      return;
    }
    if (record.type !== "decision" && record.type !== "result") return;
    const name = record.run ?? "(no run)";
    const key = callerKey(record.caller ?? {}) + name;
    const run = this.#runs.get(key) ?? { name, calls: [], allowed: new Map(), refused: new Map() };
    this.#runs.set(key, run);
    if (record.type === "decision") addDecision(run, record, place);
    else addResult(run, record);
  }

  all(): LoggedRun[] {
    return [...this.#runs.values()];
  }
}

function hasSoundTexts({ run, caller, tool, decision, code, why }: AuditRecord): boolean {
  const texts = [run, caller?.id, caller?.tenant, tool, decision, code, why];
  return texts.every((text) => text === undefined || typeof text === "string");
}

function addDecision(run: LoggedRun, record: AuditRecord, place: Place): void {
  const { id, tool, target, decision, code, why, execution, approvers } = record;
  // A hook logs the host's prompt as a yes before the user has answered it.
  const fate = decision !== "allow" ? "stopped" : asText(approvers).includes("host") ? "unanswered" : "ran";
  const call: SeenCall = { place, id, tool, target, decision, code, why, isApproved: code === "approved", fate };
  run.calls.push(call);
  run.refused.delete(id);
  if (decision === "allow") run.allowed.set(execution, call);
  else if (id !== undefined) run.refused.set(id, call);
}

function addResult({ allowed, refused }: LoggedRun, record: AuditRecord): void {
  // The host had a result for a call that was refused. The log does not say whether that was a success.
  const call = record.execution === undefined ? refused.get(record.id) : allowed.get(record.execution);
  if (call !== undefined) call.fate = record.execution === undefined ? "error" : "ran";
  noteOutcome(allowed, record);
}

/** Gives a mutation the standing that a `result` record reports. `allowed` is by execution. */
export function noteOutcome(
  allowed: ReadonlyMap<string | undefined, SeenCall>,
  { execution, verifies, outcome }: Pick<AuditEvent, "execution" | "verifies" | "outcome">,
): void {
  const call = allowed.get(verifies ?? execution);
  if (call === undefined || outcome === undefined) return;
  call.outcome = verifies !== undefined && outcome === "unverified" ? "unreadable" : outcome;
}
