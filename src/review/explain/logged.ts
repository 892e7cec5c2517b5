import type { AuditReader } from "../../audit/reader.ts";
import type { AuditRecord } from "../../audit/record.ts";
import { asText } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import type { TraceEntry } from "../../core/trace.ts";
import { UserError } from "../../core/user-error.ts";
import type { Code } from "../../core/verdict.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { toolFacts } from "../tool-facts.ts";
import { remedyFor, subjectOf, termsOf } from "./advice.ts";
import type { ExplainedCheck, Explanation } from "./explain.ts";

export interface LoggedExplanation extends Explanation {
  readonly record: AuditRecord;
  /** Whether the policy at hand is the one that decided. */
  readonly samePolicy: boolean;
}

/** The newest decision with this execution id, record number, approval id or request id, tried in that order. */
export async function findDecision(reader: AuditReader, name: string): Promise<AuditRecord> {
  const keys = ["execution", "seq", "approval", "id"] as const;
  for (const key of keys) {
    if (key === "seq" && !/^#?\d+$/.test(name)) continue;
    const wanted = key === "seq" ? name.replace("#", "") : name;
    const where = (record: AuditRecord) => record.decision !== undefined && asText(record[key] ?? "") === wanted;
    const found = await reader.newest({ where, ...((key === "execution" || key === "approval") && { [key]: name }) });
    if (found) return found;
  }
  throw new UserError(`The log has no decision with the execution, number, approval or id ${quote(name)}.`);
}

const CHECKS: Partial<Record<Code, TraceEntry["check"]>> = {
  unknown_tool: "tool",
  pinned_argument: "pin",
  invalid_arguments: "schema",
  out_of_scope: "scope",
  rule_denied: "rule",
  rule_error: "rule",
  budget_exceeded: "budget",
  approval_required: "approval",
  approval_invalid: "approval",
  approval_rejected: "approval",
  approved: "approval",
  run_closed: "run",
};

/** The log holds no arguments but `target`, so the call cannot be run again. This tells the check that decided it. */
export function explainRecord(loaded: LoadedPolicy, record: AuditRecord): LoggedExplanation {
  const { tool, decision, code, why, rule, caller = {} } = record;
  const samePolicy = record.policy === loaded.policy.digest();
  const subject = subjectOf(loaded, toolFacts(loaded), tool, caller);
  const trace = decidingSteps(record).map((step): ExplainedCheck => {
    const verdict = decision ?? "deny";
    const saw = step.check === "approval" ? record.approvers : record.target;
    const change = samePolicy && verdict !== "allow" ? remedyFor(step, subject) : undefined;
    return {
      check: step.check,
      name: step.name,
      verdict,
      terms: samePolicy ? termsOf(step, subject) : undefined,
      saw,
      change,
    };
  });
  return { tool, decision, code, reason: why, rule, trace, record, samePolicy };
}

function decidingSteps({ code, rule, tool = "", run = "", why = "" }: AuditRecord) {
  const check = code === "rule_error" && rule === undefined ? "cost" : code && CHECKS[code];
  if (check === undefined) return [];
  const argument = /^Argument "(.*?)" /.exec(why)?.[1];
  const standing = code === "approval_required" ? "waiting" : code === "approved" ? "approved" : "refused";
  const names: Partial<Record<typeof check, string | undefined>> = {
    pin: argument,
    scope: argument,
    rule,
    budget: rule,
    run,
    approval: standing,
  };
  const last = { check, name: names[check] ?? tool, objection: { why, code } };
  return check === "approval" && rule !== undefined ? [{ ...last, check: "rule" as const, name: rule }, last] : [last];
}
