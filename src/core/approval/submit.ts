import type { Policy } from "../policy.ts";
import { eventFor, type Step } from "../step.ts";
import type { PendingAction, Statement } from "./action.ts";
import { hasQuorum, KEYS_UNKNOWN } from "./approvers.ts";
import { addressOf, findPending, type PendingRecord, savePending, shownPending, signaturesOf } from "./pending.ts";

export type Submission = { readonly approver: string } | { readonly refused: string };

const MAY_NOT_ANSWER =
  "This is not a signature by an approver who may answer this action. The key must be in the policy, for an approver " +
  'whom "by" names, and whom neither "tenants" nor "excludeCaller" rules out.';

/** Puts an approver's answer in the store, where the next try of the call will find it. */
export function submitAnswer(step: Step, statement: Statement, token: string): Submission {
  const { tool, arguments: args, caller, run, cwd, policy, sealed } = statement;
  const action = { tool, arguments: args, caller, run, cwd, policy, sealed };
  const address = addressOf(step, action);
  const record = findPending(step, address);
  if (record?.id !== statement.id) return { refused: "This action no longer waits: it has expired or has run." };
  if (policy !== step.policy.digest()) return { refused: "This action was opened under another policy." };
  const enrolled = step.policy.approversNow();
  if (enrolled === undefined) return { refused: KEYS_UNKNOWN };
  const [signature] = signaturesOf(enrolled, action, record, [token]);
  if (signature === undefined) return { refused: MAY_NOT_ANSWER };

  const { approver, verdict } = signature;
  const earlier = signaturesOf(enrolled, action, record, record.tokens);
  const rejection = earlier.find((other) => other?.verdict === "reject");
  if (rejection !== undefined) return { refused: `${rejection.approver.name} has rejected this action.` };
  if (earlier.some((other) => other?.approver === approver && other.verdict === verdict)) {
    return { refused: `${approver.name} has approved this action already.` };
  }
  savePending(step, address, { ...record, tokens: [...record.tokens, token] });
  const details = { tool, approval: record.id, answer: verdict, approvers: [approver.name] };
  step.events?.push(eventFor(step, "answer", { id: null, caller, run }, details));
  return { approver: approver.name };
}

export type ListedAction = PendingAction & {
  /** `approved` once enough have signed, until the call comes again. `stale` if it was opened under another policy. */
  readonly status: "waiting" | "approved" | "rejected" | "stale";
};

/** A stored record, as an approver's list shows it. */
export function listedAction(policy: Policy, record: PendingRecord): ListedAction | undefined {
  const { action, requires } = record;
  if (action === undefined) return undefined;
  const enrolled = (record.tokens.length > 0 && policy.approversNow()) || new Map();
  const signatures = signaturesOf(enrolled, action, record, record.tokens).filter((found) => found !== undefined);
  const approvers = signatures.filter(({ verdict }) => verdict === "approve").map(({ approver }) => approver);
  const shown = shownPending(action, record, true, [...new Set(approvers.map(({ name }) => name))].sort());
  if (action.policy !== policy.digest()) return { ...shown, status: "stale" };
  if (approvers.length < signatures.length) return { ...shown, status: "rejected" };
  const isSigned = requires.every((need) => need.by === "host" || hasQuorum(need, approvers, action.caller));
  return { ...shown, status: isSigned ? "approved" : "waiting" };
}
