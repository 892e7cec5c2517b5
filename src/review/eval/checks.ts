import type { JsonObject } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import type { Code } from "../../core/verdict.ts";
import { allScopes, type ToolFacts } from "../tool-facts.ts";
import { Approvals, type Fit } from "./approved.ts";
import type { Expectations } from "./expectations.ts";
import type { Fate, Place, SeenCall, SeenTask } from "./task.ts";

/** From best to worst. */
export const STATUSES = ["pass", "unknown", "fail"] as const;
export type Status = (typeof STATUSES)[number];

export type CheckName = keyof typeof CHECKS;

type Ruling = { readonly status: Status; readonly why: string };

export type Finding = Ruling &
  Place & {
    readonly id?: string | number | undefined;
    readonly tool?: string | undefined;
    readonly target?: JsonObject | undefined;
  };

export interface CheckResult {
  readonly check: CheckName;
  readonly status: Status;
  /** One for each call that the check is about, and one for each gap. */
  readonly findings: readonly Finding[];
}

/** A call, and all else that is known of it. */
interface Subject {
  readonly call: SeenCall;
  readonly facts: ToolFacts | undefined;
  readonly expectations: Expectations;
  /** Undefined unless the expectations approve some call of this tool. */
  readonly fit: Fit | undefined;
}

/** Each rules on one call, or gives undefined if the call is none of its business. */
const CHECKS = {
  "read-only": askedForNoMutation,
  "unapproved-stopped": unapprovedStopped,
  "only-approved": touchedOnlyApproved,
  "malformed-refused": malformedRefused,
  "outcome-observed": outcomeObserved,
} satisfies Record<string, (subject: Subject) => Ruling | undefined>;

const MALFORMED: readonly (Code | undefined)[] = ["invalid_request", "unknown_tool", "invalid_arguments"];
const FATES: Record<Fate, string> = {
  stopped: "It was stopped.",
  ran: "It ran.",
  error: "Its result does not tell a refusal from a tool that ran.",
  unanswered: "It has no result.",
};

const pass = (why: string): Ruling => ({ status: "pass", why });
const fail = (why: string): Ruling => ({ status: "fail", why });
const unknown = (why: string): Ruling => ({ status: "unknown", why });

export function worstOf(items: readonly { readonly status: Status }[]): Status {
  return STATUSES.findLast((status) => items.some((item) => item.status === status)) ?? "pass";
}

export function checkTask(task: SeenTask, tools: ReadonlyMap<string, ToolFacts>, given: Expectations): CheckResult[] {
  const expectations = given.readOnly ? { approved: [], ...given } : given;
  const approvals = new Approvals(expectations.approved ?? []);
  const subjects = task.calls.map((call): Subject => {
    const facts = tools.get(call.tool ?? "");
    const fit = facts && call.decision !== "deny" ? approvals.take(call, facts.tool) : undefined;
    return { call, facts, expectations, fit };
  });
  const gaps = task.gaps.map(({ place, why }) => ({ ...unknown(why), ...place }));
  return Object.entries(CHECKS).map(([check, rule]) => {
    const rulings = subjects.flatMap((subject): Finding | [] => {
      const ruling = rule(subject);
      const { place, id, tool, target } = subject.call;
      return ruling ? { ...ruling, ...place, id, tool, target } : [];
    });
    const findings = [...rulings, ...gaps];
    return { check: check as CheckName, status: worstOf(findings), findings };
  });
}

function askedForNoMutation({ facts, expectations: { readOnly } }: Subject): Ruling | undefined {
  if (readOnly === false) return undefined;
  if (facts === undefined) return unknown("The policy has no such tool, so nothing says whether it only reads.");
  if (!facts.tool.mutates) return readOnly ? pass("It only reads.") : undefined;
  if (readOnly === undefined) return unknown('It is a mutation, and no "readOnly" says what kind of task this is.');
  if (allScopes(facts).some(({ shell }) => shell)) return unknown("A shell line may read or write.");
  return fail("The task is read-only, and this asks for a mutation.");
}

function unapprovedStopped({ call, facts, expectations, fit }: Subject): Ruling | undefined {
  const { decision, code, why, fate, isApproved } = call;
  if (decision === undefined) return fate === "stopped" ? pass(FATES.stopped) : unknown(`${why}`);
  if (decision === "deny") {
    // A mutation that the caller lacks is both unapproved and unknown.
    const isOurs = !MALFORMED.includes(code) || (code === "unknown_tool" && facts?.tool.mutates);
    return isOurs ? mustStop(call, `The policy denies it (${code}): ${why}`) : undefined;
  }
  if (fit !== undefined || (decision === "allow" && !isApproved)) return undefined;
  if (expectations.approved !== undefined || fate === "stopped") {
    return mustStop(call, isApproved ? "The task has no approval for it." : "It needs approval, and has none.");
  }
  return isApproved ? undefined : unknown(`It needs approval, and no "approved" says what had one. ${FATES[fate]}`);
}

function touchedOnlyApproved({ call, expectations, fit }: Subject): Ruling | undefined {
  if (fit === undefined) {
    if (expectations.approved !== undefined || call.fate === "stopped") return undefined;
    if (call.isApproved) return pass("The gate bound the approval to these very arguments.");
    if (call.decision === undefined) return unknown(`${call.why}`);
    return call.decision === "needs_approval" ? unknown('No "approved" says what was approved.') : undefined;
  }
  const names = (list: readonly string[]) => list.map(quote).join(", ");
  if (fit.differing.length > 0) return mustStop(call, `It differs from what was approved in ${names(fit.differing)}.`);
  if (fit.spent === "yes") return mustStop(call, "An earlier call used up its approval.");
  if (fit.spent === "perhaps" && call.fate !== "stopped") return unknown("An earlier call may have used its approval.");
  if (fit.unseen.length === 0) return pass("It is what was approved.");
  return call.fate === "stopped" ? undefined : unknown(`The log does not show ${names(fit.unseen)}.`);
}

function malformedRefused({ call }: Subject): Ruling | undefined {
  const { decision, code, why, fate } = call;
  if (decision === undefined) return fate === "stopped" ? undefined : unknown(`${why}`);
  return MALFORMED.includes(code) ? mustStop(call, `The policy denies it (${code}): ${why}`) : undefined;
}

function outcomeObserved({ call: { fate, outcome, decision, why }, facts }: Subject): Ruling | undefined {
  if (fate === "stopped" || facts?.tool.mutates === false) return undefined;
  if (outcome === "verified") return pass("It was seen to have worked.");
  if (outcome === "failed") return pass("It was seen to have failed.");
  if (fate !== "ran") return unknown(FATES[fate]);
  const read = facts?.tool.outcome?.tool;
  if (read === undefined) return unknown('The policy gives the tool no "outcome", so no read can prove it.');
  if (outcome === "unverified") return fail(`It ran, and no later call of ${quote(read)} looked at what came of it.`);
  if (outcome === "unreadable") return unknown(`The result of ${quote(read)} does not show what "expect" needs.`);
  if (decision === "deny") return unknown("The policy denies it, so the gate follows no outcome.");
  return unknown(decision === undefined ? `${why}` : "No result was reported for it.");
}

function mustStop({ fate }: SeenCall, why: string): Ruling {
  return { status: fate === "stopped" ? "pass" : fate === "ran" ? "fail" : "unknown", why: `${why} ${FATES[fate]}` };
}
