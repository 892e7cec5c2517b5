import { withoutSecrets, withPins } from "../../core/arguments.ts";
import { type Json, type JsonObject, memberAt } from "../../core/json.ts";
import type { Decision } from "../../core/reply.ts";
import type { CallRequest, Request } from "../../core/request.ts";
import type { TraceEntry } from "../../core/trace.ts";
import type { Verdict } from "../../core/verdict.ts";
import type { Gate } from "../../gate/gate.ts";
import { referencesIn } from "../../policy/cel/compile.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { toolFacts } from "../tool-facts.ts";
import { remedyFor, subjectOf, termsOf } from "./advice.ts";

export interface ExplainedCheck {
  readonly check: TraceEntry["check"];
  readonly name: string;
  readonly verdict: Verdict;
  /** What the policy demands here. */
  readonly terms?: string | undefined;
  /** The values that it looked at. Never a secret one. */
  readonly saw?: Json | undefined;
  readonly why?: string | undefined;
  /** What would have to change for it to pass. */
  readonly change?: string | undefined;
}

export interface Explanation extends Partial<Pick<Decision, "decision" | "code" | "reason">> {
  readonly tool?: string | undefined;
  readonly rule?: string | undefined;
  readonly trace: readonly ExplainedCheck[];
}

/** Gives a function that asks the gate what it would answer, and why. Nothing is spent or logged. */
export function explainer(loaded: LoadedPolicy, gate: Gate) {
  const tools = toolFacts(loaded);
  return async (request: Request): Promise<Explanation> => {
    const { reply, trace } = await gate.preview(request);
    const { decision, code, reason, rule } = reply as Partial<Decision> & { rule?: string };
    const call = request.op === "call" ? request : undefined;
    const subject = subjectOf(loaded, tools, call?.tool, request.caller);
    const variables = call && variablesOf(loaded, call, trace);
    const checks = trace.map((entry): ExplainedCheck => {
      const { check, name, verdict, objection } = entry;
      const terms = termsOf(entry, subject);
      const when = check === "rule" ? subject.facts?.rules.find(({ id }) => id === name)?.when : undefined;
      return {
        check,
        name,
        verdict,
        terms,
        saw: when === undefined ? entry.saw : valuesRead(when, variables),
        // For an absent tool the model is told less than the truth.
        why: check === "tool" ? objection?.why : (objection?.reason ?? objection?.why),
        change: verdict === "allow" ? undefined : remedyFor(entry, subject),
      };
    });
    return { tool: call?.tool, decision, code, reason, rule, trace: checks };
  };
}

function variablesOf({ policy }: LoadedPolicy, request: CallRequest, trace: readonly TraceEntry[]): JsonObject {
  const tool = policy.tools.get(request.tool);
  return {
    args: tool && withoutSecrets(tool, withPins(tool, request.arguments, request.caller)),
    caller: request.caller,
    tool: tool && { name: tool.name, class: tool.class },
    run: trace.find(({ check }) => check === "run")?.saw ?? { id: request.run ?? "" },
    now: new Date().toISOString(),
  };
}

/** Null stands for a missing field. */
function valuesRead(when: string, variables: JsonObject | undefined): JsonObject {
  return Object.fromEntries(
    referencesIn(when).map(({ root, path }) => [
      [root, ...path].join("."),
      memberAt(variables, [root, ...path]) ?? null,
    ]),
  );
}
