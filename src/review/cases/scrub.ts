import { HIDDEN, lookalikeRefusal, withoutSecrets, withPins } from "../../core/arguments.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Policy } from "../../core/policy.ts";
import type { Decision } from "../../core/reply.ts";
import type { Caller, CallRequest } from "../../core/request.ts";
import type { LoadedPolicy } from "../../policy/load.ts";

/** Stand-ins for a secret that give nothing of it away, of which one may fit the tool's schema. */
const STAND_INS: readonly Json[] = [
  "[secret]",
  0,
  "000000",
  "0".repeat(16),
  "x".repeat(32),
  "x".repeat(64),
  false,
  {},
  [],
];

/** Versions of a call's arguments that may be written down, best first. */
export function safeArguments(policy: Policy, request: CallRequest, reply: Decision): JsonObject[] {
  const tool = policy.tools.get(request.tool);
  // Arguments that no schema has accepted may hold a secret under a misspelt name.
  const isUnchecked = tool === undefined || reply.code === "unknown_tool" || reply.code === "run_closed";
  if (isUnchecked) return [{}];
  if (tool.secret.length === 0) return [request.arguments];
  const args = withPins(tool, request.arguments, request.caller);
  if (tool.validate(args) !== undefined || lookalikeRefusal(tool, args) !== undefined) return [];
  return STAND_INS.map((standIn) => withoutSecrets(tool, request.arguments, standIn));
}

/** Keeps only the claims that the policy mentions. Others may be tokens or personal data. */
export function callerScrubber({ text, document }: LoadedPolicy): (caller: Caller) => Caller {
  const secretPins = Object.values(document.tools).flatMap(({ pins = {}, secret = [] }) =>
    secret.map((name) => pins[name]),
  );
  const claimsIn = (source: string) => new Set([...source.matchAll(/claims\W+([\w-]+)/g)].map(([, name]) => name));
  const [mentioned, hidden] = [claimsIn(text), claimsIn(secretPins.join(" "))];
  return ({ claims, ...caller }) => {
    const kept = Object.entries(claims ?? {}).filter(([name]) => mentioned.has(name));
    const shown = kept.map(([name, value]) => [name, hidden.has(name) ? HIDDEN : value]);
    return kept.length === 0 ? caller : { ...caller, claims: Object.fromEntries(shown) };
  };
}

/** A prompt or a result may repeat a secret argument anywhere, so they are kept only under a policy that has none. */
export function mayKeepText(policy: Policy): boolean {
  return [...policy.tools.values()].every(({ secret }) => secret.length === 0);
}
