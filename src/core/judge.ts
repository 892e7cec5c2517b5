import { absence, reaches } from "./access.ts";
import { argumentAt, lookalikeRefusal, pinRefusal, withoutSecrets, withPins } from "./arguments.ts";
import { CallContext } from "./call-context.ts";
import type { JsonObject } from "./json.ts";
import { NO_SUCH_TOOL } from "./phrases.ts";
import type { Requirement, Rule, Tool } from "./policy.ts";
import type { Objection, Refusal } from "./reply.ts";
import type { CallRequest } from "./request.ts";
import type { Run } from "./run.ts";
import { scopeObjection } from "./scopes/all.ts";
import type { ScopeContext } from "./scopes/scope.ts";
import type { Step } from "./step.ts";
import { messageOf, shorten, visible } from "./text.ts";

/** A reason to ask for approval. */
export interface Concern extends Objection {
  readonly approval?: Requirement | undefined;
}

/** What the policy says of one call, before budgets and approvals. */
export interface Judgement {
  readonly tool: Tool;
  /** Holds the final arguments. */
  readonly context: ScopeContext;
  readonly concerns: Concern[];
  refusal: Refusal | undefined;
  cost: number;
}

export function findTool(step: Step, { tool: name, caller, absent }: CallRequest): Tool | Refusal {
  const tool = step.policy.tools.get(name);
  const why = tool === undefined ? "The policy names no such tool." : (absence(tool, caller) ?? absent);
  if (tool === undefined || why !== undefined) {
    const refusal: Refusal = { code: "unknown_tool", why: why ?? "", reason: NO_SUCH_TOOL };
    step.trace?.({ check: "tool", name, verdict: "deny", objection: refusal });
    return refusal;
  }
  if (step.trace !== undefined) {
    step.trace({ check: "tool", name, verdict: "allow" });
    for (const grant of tool.grants) {
      if (reaches(grant, caller)) step.trace({ check: "grant", name: String(grant.index), verdict: "allow" });
    }
  }
  return tool;
}

/** Every scope and rule is looked at, in an order that the file's layout does not affect. The first refusal stands. */
export function judge(step: Step, request: CallRequest, tool: Tool, run: Run): Judgement {
  const context = new CallContext(step, request, run, tool, withPins(tool, request.arguments, request.caller));
  const refusal = checkPins(step, tool, request.arguments, context.args) ?? checkSchema(step, tool, context.args);
  const judgement: Judgement = { tool, context, concerns: [], refusal, cost: 0 };
  if (refusal !== undefined) return judgement;
  checkScopes(step, judgement);
  for (const rule of tool.rules) checkRule(step, judgement, rule);
  checkClass(step, judgement);
  checkCost(step, judgement);
  return judgement;
}

function checkPins(step: Step, tool: Tool, given: JsonObject, args: JsonObject): Refusal | undefined {
  for (const pin of tool.pins) {
    const objection = pinRefusal(pin, given, args);
    const name = pin.argument;
    step.trace?.({
      check: "pin",
      name,
      verdict: objection ? "deny" : "allow",
      saw: seen(tool, args, [name]),
      objection,
    });
    if (objection !== undefined) return objection;
  }
  return undefined;
}

function checkSchema(step: Step, tool: Tool, args: JsonObject): Refusal | undefined {
  const miss = tool.validate(args);
  const objection: Refusal | undefined = miss
    ? { code: "invalid_arguments", why: miss.why, reason: miss.detail }
    : lookalikeRefusal(tool, args);
  step.trace?.({ check: "schema", name: tool.name, verdict: objection ? "deny" : "allow", objection });
  return objection;
}

function checkScopes(step: Step, judgement: Judgement): void {
  const { tool, context } = judgement;
  for (const scope of tool.scopes) {
    const objection = scopeObjection(scope, context);
    const verdict = objection?.verdict ?? "allow";
    step.trace?.({
      check: "scope",
      name: scope.argument,
      verdict,
      saw: seen(tool, context.args, scope.path),
      objection,
    });
    if (objection?.verdict === "needs_approval") judgement.concerns.push(objection);
    else if (objection) judgement.refusal ??= { code: "out_of_scope", why: objection.why, reason: objection.reason };
  }
}

function checkRule(step: Step, judgement: Judgement, rule: Rule): void {
  let refusal: Refusal | undefined;
  let concern: Concern | undefined;
  try {
    if (rule.when(judgement.context) !== false) {
      if (rule.decision === "deny") refusal = { code: "rule_denied", why: rule.reason, rule: rule.id };
      else concern = { why: rule.reason, rule: rule.id, approval: rule.approval };
    }
  } catch (error) {
    refusal = { ...evaluationFailure(judgement.tool, `Rule "${rule.id}"`, error), rule: rule.id };
  }
  const verdict = refusal ? "deny" : concern ? "needs_approval" : "allow";
  step.trace?.({ check: "rule", name: rule.id, verdict, objection: refusal ?? concern });
  if (concern !== undefined) judgement.concerns.push(concern);
  judgement.refusal ??= refusal;
}

function checkClass(step: Step, { tool, concerns }: Judgement): void {
  const objection = tool.decision === "allow" ? undefined : { why: tool.classReason };
  step.trace?.({ check: "class", name: tool.class, verdict: objection ? "needs_approval" : "allow", objection });
  if (objection !== undefined) concerns.push(objection);
}

function checkCost(step: Step, judgement: Judgement): void {
  const { tool, context } = judgement;
  if (tool.cost === undefined) return;
  let objection: Refusal | undefined;
  try {
    judgement.cost = tool.cost(context) as number;
    if (!(judgement.cost >= 0)) objection = { code: "rule_error", why: "The cost of this call is negative." };
  } catch (error) {
    objection = evaluationFailure(tool, "The cost of this call", error);
  }
  step.trace?.({
    check: "cost",
    name: tool.name,
    verdict: objection ? "deny" : "allow",
    saw: judgement.cost,
    objection,
  });
  judgement.refusal ??= objection;
}

function evaluationFailure(tool: Tool, subject: string, error: unknown): Refusal {
  const why = `${subject} could not be evaluated`;
  // The evaluator's message may quote any argument.
  const reason = tool.secret.length > 0 ? undefined : `${why}: ${visible(shorten(messageOf(error), 200))}`;
  return { code: "rule_error", why: `${why}.`, reason };
}

function seen(tool: Tool, args: JsonObject, path: readonly string[]) {
  return argumentAt(withoutSecrets(tool, args), path);
}
