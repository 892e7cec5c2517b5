import { listTools } from "../../core/listing.ts";
import type { Policy } from "../../core/policy.ts";
import type { Decision } from "../../core/reply.ts";
import { strayOption } from "../../core/suggest.ts";
import { UserError } from "../../core/user-error.ts";
import { Gate as InnerGate } from "../../gate/gate.ts";
import { permitSigner } from "../../gate/permit.ts";
import { unnamedState } from "../../gate/unnamed-state.ts";
import { loadPolicy, policyFromText } from "../../policy/load.ts";
import { openStore } from "../../store/open.ts";
import { requestFromValue } from "../../wire/request.ts";
import { pendingAction } from "./approvals.ts";
import { callFromValue, guard } from "./guard.ts";
import type { Gate, GateOptions, Preview } from "./types.ts";

const OPTIONS: readonly string[] = [
  "policy",
  "state",
  "audit",
  "signKey",
  "onStateError",
] satisfies (keyof GateOptions)[];

/** Rejects with a `UserError` if the policy is wrong or the state cannot be opened. */
export async function createGate(options: GateOptions): Promise<Gate> {
  const policy = policyOf(options?.policy);
  const stray = strayOption("createGate", options, OPTIONS);
  if (stray) throw new UserError(stray);
  const state = options.state ?? unnamedState(policy, (choice) => `state: "${choice}"`);
  const permits = options.signKey === undefined ? undefined : permitSigner(options.signKey);
  const store = await openStore(state, { auditFile: options.audit });
  return publicGate(new InnerGate(policy, store, { permits, onStoreError: options.onStateError }));
}

function policyOf(given: string | object | undefined): Policy {
  if (typeof given === "string") return loadPolicy(given).policy;
  if (given instanceof URL) return loadPolicy(process.getBuiltinModule("node:url").fileURLToPath(given)).policy;
  if (!given) throw new UserError('createGate needs a policy, as in createGate({ policy: "policy.json" }).');
  return policyFromText(JSON.stringify(given, null, 2), "policy.json").policy;
}

function publicGate(gate: InnerGate): Gate {
  return {
    decide: (async (request: unknown) => gate.answer(requestFromValue(request))) as Gate["decide"],

    preview: async (request) => withoutExecution((await gate.preview(callFromValue(request))).reply),

    ask: async (request) => withoutExecution(await gate.ask(callFromValue(request))),

    tools(caller, format) {
      const request = requestFromValue({ op: "tools", caller, format });
      if (request.op === "invalid") throw new UserError(request.problem);
      // A copy, since model clients write on the schemas that they are given.
      return structuredClone(listTools(gate.policy, request.caller, format ?? "mcp"));
    },

    guard: (handlers, options) => guard(gate, handlers, options),

    async submit(approval, token) {
      const submission = await gate.submit(pendingAction(approval), token);
      if ("refused" in submission) throw new UserError(submission.refused);
      return submission;
    },

    close: () => gate.close(),
  };
}

function withoutExecution(decision: Decision): Preview {
  if (decision.decision !== "allow") return decision;
  const { execution: _, ...verdict } = decision;
  return verdict;
}
