import { isList, isObject, type Json, type JsonObject, member, sameJson } from "../../core/json.ts";
import { pinLeftOut, toolOf } from "../../core/listing.ts";
import type { Policy } from "../../core/policy.ts";
import type { Decision } from "../../core/reply.ts";
import type { CallRequest, Request } from "../../core/request.ts";
import { readObject, readText, wrongField } from "../../wire/fields.ts";
import { Unreadable } from "../../wire/limits.ts";
import { invalidRequest, requestFromValue } from "../../wire/request.ts";
import { HttpRefusal } from "../http/refusal.ts";
import { withinLimit } from "./batch.ts";
import type { Client } from "./client.ts";

/** The decision after which no more evaluations are made. */
const STOPS = new Map<Json, boolean | undefined>([
  ["execute_all", undefined],
  ["deny_on_first_deny", false],
  ["permit_on_first_permit", true],
]);

export interface Evaluator {
  readonly policy: Policy;
  readonly client: Client;
  decide(requests: readonly Request[]): Promise<readonly Decision[]>;
}

export function configuration(base: string): JsonObject {
  return {
    policy_decision_point: base,
    access_evaluation_endpoint: `${base}/access/v1/evaluation`,
    access_evaluations_endpoint: `${base}/access/v1/evaluations`,
  };
}

export async function evaluation(body: Json, evaluator: Evaluator): Promise<object> {
  const request = requestOf(body, evaluator);
  if (request instanceof Unreadable) throw malformed(request.problem);
  const [decision] = await evaluator.decide([request]);
  return answerTo(decision as Decision);
}

export async function evaluations(body: Json, evaluator: Evaluator): Promise<object> {
  const items = member(body, "evaluations") ?? [];
  const semantic = member(member(body, "options"), "evaluations_semantic") ?? "execute_all";
  if (!isList(items)) throw malformed('"evaluations" must be a list.');
  if (!STOPS.has(semantic)) throw malformed(`"evaluations_semantic" must be one of ${[...STOPS.keys()].join(", ")}.`);
  if (items.length === 0) return evaluation(body, evaluator);
  const requests = withinLimit(items).map((item) => {
    const request = requestOf(isObject(item) ? { ...(body as JsonObject), ...item } : item, evaluator);
    return request instanceof Unreadable ? invalidRequest(request.problem, null, evaluator.client.caller) : request;
  });
  const stop = STOPS.get(semantic);
  if (stop === undefined) return { evaluations: (await evaluator.decide(requests)).map(answerTo) };
  // One at a time, since an allow spends budgets and approvals.
  const answers = [];
  for (const request of requests) {
    answers.push(...(await evaluator.decide([request])).map(answerTo));
    if (answers.at(-1)?.decision === stop) break;
  }
  return { evaluations: answers };
}

function answerTo({ id: _, ...context }: Decision) {
  return { decision: context.decision === "allow", context };
}

function requestOf(item: Json, { client, policy }: Evaluator): Request | Unreadable {
  try {
    const given = readObject(item, "evaluation");
    const subject = readObject(given.subject, "subject");
    const action = readObject(given.action, "action");
    const resource = readObject(given.resource, "resource");
    const { run, cwd, approval, agent, use_arguments } = readObject(given.context ?? {}, "context");
    const tool = readText(resource.id, "resource.id");
    if (resource.type !== "tool") throw wrongField("resource.type", '"tool", with the name of the tool as "id"');
    if (action.name !== "tools/call" && action.name !== tool) throw wrongField("action.name", '"tools/call"');
    const id = readText(subject.id, "subject.id");
    const caller = { agent, ...readObject(subject.properties ?? {}, "subject.properties"), id };
    if (client.caller !== undefined && !isPartOf(caller, client.caller)) {
      return invalidRequest("The caller is fixed here, and the subject is another.", null, client.caller);
    }
    const fields = { tool, arguments: argumentsOf(action, resource), run, cwd, approval };
    const request = requestFromValue(client.caller ? fields : { ...fields, caller }, client.caller);
    return request.op === "call" && use_arguments !== true ? withNoPinLeftOut(request, policy) : request;
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** The arguments come from one place, so that no property goes unjudged. */
function argumentsOf(action: JsonObject, resource: JsonObject): Json {
  const [properties = {}, other] = [action.properties, resource.properties]
    .map((value) => readObject(value ?? {}, "properties"))
    .filter((value) => Object.keys(value).length > 0);
  if (other !== undefined) throw new Unreadable("Give properties to the action or to the resource, not to both.");
  return Object.keys(properties).length === 1 && isObject(properties.arguments) ? properties.arguments : properties;
}

/** An enforcer that reads only `decision` runs the arguments that it sent, so those must be the final ones. */
function withNoPinLeftOut(request: CallRequest, policy: Policy): Request {
  const tool = toolOf(policy, request.caller, request.tool);
  const pin = tool && pinLeftOut(tool, request.arguments);
  if (pin === undefined) return request;
  const advice = `Send it, or set "context.use_arguments" to true and run the answer's "context.arguments".`;
  return invalidRequest(`Argument "${pin.argument}" is set from the caller. ${advice}`, null, request.caller);
}

function isPartOf(part: Record<string, Json | undefined>, whole: object): boolean {
  return Object.entries(part).every(
    ([key, value]) => value === undefined || sameJson(value, member(whole, key) ?? null),
  );
}

function malformed(problem: string): HttpRefusal {
  return new HttpRefusal(400, "invalid_request", problem);
}
