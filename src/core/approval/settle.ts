import { withoutSecrets } from "../arguments.ts";
import { isoTime } from "../duration.ts";
import { deepFreeze, sameJson } from "../json.ts";
import type { Concern, Judgement } from "../judge.ts";
import { oncePer } from "../once.ts";
import { SEND_AGAIN } from "../phrases.ts";
import type { Approver, Requirement, Tool } from "../policy.ts";
import type { HostApproval, Refusal } from "../reply.ts";
import type { CallRequest } from "../request.ts";
import type { Step } from "../step.ts";
import { visible } from "../text.ts";
import type { Action, PendingAction } from "./action.ts";
import { describeRequirement, hasQuorum, KEYS_UNKNOWN } from "./approvers.ts";
import {
  actionOf,
  addressOf,
  findPending,
  type PendingAddress,
  type PendingRecord,
  type Signature,
  savePending,
  shownPending,
  signaturesOf,
  spendPending,
} from "./pending.ts";

export type Settlement =
  | { readonly state: "unneeded" }
  | { readonly state: "approved"; readonly id?: string; readonly approvers: readonly string[] }
  | { readonly state: "waiting"; readonly reason: string; readonly approval: HostApproval | PendingAction }
  | { readonly state: "refused"; readonly refusal: Refusal; readonly id?: string; readonly approvers?: string[] };

type Requirements = readonly Requirement[];

const NO_TOKENS: readonly string[] = Object.freeze([]);
const UNNEEDED: Settlement = { state: "unneeded" };
const INVALID: Settlement = {
  state: "refused",
  refusal: {
    code: "approval_invalid",
    why: "The approval token is wrong, expired or spent, or is for another action. Ask again without it.",
  },
};
const NO_APPROVER: readonly Requirement[] = [deepFreeze({ by: [], quorum: 1, excludeCaller: false, ttl: 600_000 })];

/** Weighs a call's concerns against the approvals that it has, and opens or spends its pending action. */
export function settle(step: Step, request: CallRequest, judgement: Judgement): Settlement {
  const { tool, concerns, context } = judgement;
  const hasTokens = request.tokens.length > 0;
  if (concerns.length === 0) {
    return hasTokens || mayHaveAsked(step, tool) ? settleSigned(step, request, judgement, []) : UNNEEDED;
  }
  const requires = requirementsOf(tool, concerns);
  if (requires.some(isSigned)) return settleSigned(step, request, judgement, requires);
  if (hasTokens) return INVALID;
  if (request.confirmed) return { state: "approved", approvers: ["host"] };
  const why = reasonsOf(concerns);
  const approval = { route: "host", tool: tool.name, arguments: withoutSecrets(tool, context.args), why } as const;
  return { state: "waiting", reason: waitingReason(why, requires), approval };
}

/** A rejection must hold even if the run or the clock has since removed the need to ask. */
function mayHaveAsked({ policy }: Step, { scopes, rules }: Tool): boolean {
  if (policy.approvers.size === 0) return false;
  for (const { decision, readsClock } of rules) {
    if (decision === "needs_approval" && (readsClock || policy.tracksRuns)) return true;
  }
  return policy.tracksRuns && scopes.length > 0;
}

function requirementsOf(tool: Tool, concerns: readonly Concern[]): readonly Requirement[] {
  if (!concerns.some(hasOwnApproval)) return tool.approval === undefined ? NO_APPROVER : alone(tool.approval);
  const base = tool.approval ? [tool.approval] : concerns.every(hasOwnApproval) ? [] : NO_APPROVER;
  return [...base, ...concerns.flatMap(({ approval }) => approval ?? [])];
}

function hasOwnApproval({ approval }: Concern): boolean {
  return approval !== undefined;
}

/** One list for all the pending actions that have just this requirement. */
const alone = oncePer((requirement: Requirement): Requirements => [requirement]);

/** An action that needs a signature, and its record in the store. */
interface Pending {
  readonly action: Action;
  readonly address: PendingAddress;
  readonly record: PendingRecord;
}

function settleSigned(step: Step, request: CallRequest, judgement: Judgement, requires: Requirements): Settlement {
  const action = actionOf(step, request, judgement.tool, judgement.context.args);
  const address = addressOf(step, action);
  const found = findPending(step, address);
  if (found !== undefined) return weighSignatures(step, request, { action, address, record: found }, requires);
  if (request.tokens.length > 0) return INVALID;
  if (requires.length === 0) return UNNEEDED;

  const { now, shared } = step.facts;
  const record: PendingRecord = {
    id: step.newId(),
    expires: now + requires.reduce((shortest, { ttl }) => Math.min(shortest, ttl), Infinity),
    why: reasonsOf(judgement.concerns),
    requires,
    tokens: NO_TOKENS,
    action: shared ? action : undefined,
  };
  savePending(step, address, record);
  return waiting(step, action, record, request.confirmed ? requires.filter(isSigned) : requires, []);
}

function weighSignatures(step: Step, request: CallRequest, found: Pending, requires: Requirements): Settlement {
  const { policy } = step;
  const { action, address } = found;
  const record = withRequirements(found.record, requires);
  const enrolled = record.tokens.length + request.tokens.length > 0 ? policy.approversNow() : policy.approvers;
  if (enrolled === undefined) return { state: "refused", refusal: { code: "state_unavailable", why: KEYS_UNKNOWN } };
  const stored = signaturesOf(enrolled, action, record, record.tokens);
  const carried = signaturesOf(enrolled, action, record, request.tokens);
  const signatures = [...stored, ...carried].filter((signature) => signature !== undefined);
  const rejection = signatures.find(({ verdict }) => verdict === "reject");
  if (rejection !== undefined) {
    const token = request.tokens[carried.indexOf(rejection)];
    if (token !== undefined) savePending(step, address, { ...record, tokens: [...record.tokens, token] });
    return rejected(record, rejection);
  }
  if (carried.includes(undefined)) return INVALID;

  const approvers = [...new Set(signatures.map(({ approver }) => approver))];
  const names = approvers.map(({ name }) => name).sort();
  const unmet = requires.filter((requirement) => !isMet(requirement, approvers, request));
  if (unmet.length === 0) {
    spendPending(step, address);
    if (!requires.every(isSigned)) names.push("host");
    return names.length === 0 ? UNNEEDED : { state: "approved", id: record.id, approvers: names };
  }
  if (record !== found.record) savePending(step, address, record);
  return waiting(step, action, record, unmet, names);
}

function waiting(step: Step, action: Action, record: PendingRecord, unmet: Requirements, signed: string[]): Settlement {
  const approval = shownPending(action, record, step.facts.shared, signed);
  return { state: "waiting", reason: waitingReason(record.why, unmet), approval };
}

function isSigned({ by }: Requirement): boolean {
  return by !== "host";
}

/** A rule that did not fire when the action was opened may fire now, and its approvers must be able to answer. */
function withRequirements(record: PendingRecord, requires: readonly Requirement[]): PendingRecord {
  const added = requires.filter((now) => !record.requires.some((before) => sameJson(before, now)));
  return added.length === 0 ? record : { ...record, requires: [...record.requires, ...added] };
}

function isMet(requirement: Requirement, approvers: readonly Approver[], { caller, confirmed }: CallRequest): boolean {
  return requirement.by === "host" ? confirmed : approvers.length > 0 && hasQuorum(requirement, approvers, caller);
}

function rejected({ id, expires }: PendingRecord, { approver, note }: Signature): Settlement {
  const why = `${approver.name} rejected this action. It stays denied until ${isoTime(expires)}.`;
  const refusal: Refusal = {
    code: "approval_rejected",
    why,
    reason: note ? `${why} Their reason: ${visible(note)}` : why,
  };
  return { state: "refused", refusal, id, approvers: [approver.name] };
}

function reasonsOf(concerns: readonly Concern[]): string {
  let text = "";
  for (const { why, reason = why } of concerns) text += text === "" ? reason : ` ${reason}`;
  return text;
}

let lastReason = { why: "", unmet: [] as Requirements, text: "" };

/** Remembers its last answer, since the very same string is much quicker to write than a new one. */
function waitingReason(why: string, unmet: Requirements): string {
  if (why !== lastReason.why || unmet !== lastReason.unmet) {
    lastReason = { why, unmet, text: `${why} ${SEND_AGAIN} ${unmet.map(describeRequirement).join(", and by ")}.` };
  }
  return lastReason.text;
}
