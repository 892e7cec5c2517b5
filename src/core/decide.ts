import { decideCall } from "./call.ts";
import { learnFromUser } from "./flow/origins.ts";
import { listTools } from "./listing.ts";
import type { Policy } from "./policy.ts";
import { denied, type Refusal, type Reply, type ToolsReply } from "./reply.ts";
import type { InvalidRequest, Request, ToolsRequest } from "./request.ts";
import { reportResult } from "./result/report.ts";
import { enterRun } from "./run.ts";
import { decideTurn, finishRun } from "./run-ops.ts";
import { refuse, type Step } from "./step.ts";
import { shorten } from "./text.ts";

/** Answers one request from the step's facts, and leaves in the step what must be stored and logged. */
export function decide(step: Step, request: Request): Reply {
  if (request.op === "invalid") return refuse(step, request, unreadable(request));
  if (request.op === "tools") return toolsReply(step.policy, request);
  const run = enterRun(step, request);
  if ("code" in run)
    return refuse(step, request, run, request.op === "call" ? { tool: shorten(request.tool, 200) } : {});
  switch (request.op) {
    case "call":
      return decideCall(step, request, run);
    case "result":
      return reportResult(step, request, run);
    case "turn":
      return decideTurn(step, request, run);
    case "end":
      return finishRun(step, request, run);
    case "user":
      learnFromUser(step, run, request);
      return { id: request.id, op: "user" };
  }
}

/** The answer when the store cannot be used. Whatever depends on it, or would have to be logged, is denied. */
export function decideWithoutState(policy: Policy, request: Request): Reply {
  if (request.op === "tools") return toolsReply(policy, request);
  if (request.op === "invalid") return denied(request, unreadable(request));
  return denied(request, { code: "state_unavailable", why: "The gate cannot use its state or log. Try again later." });
}

function toolsReply(policy: Policy, { id, caller, format }: ToolsRequest): ToolsReply {
  return { id, op: "tools", tools: listTools(policy, caller, format) };
}

// The problem may quote the line, which the log must not.
function unreadable({ problem }: InvalidRequest): Refusal {
  return { code: "invalid_request", why: "The request could not be read.", reason: problem };
}
