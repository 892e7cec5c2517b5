import { withoutSecrets } from "../arguments.ts";
import { keyedHash } from "../crypto.ts";
import { isoTime } from "../duration.ts";
import { canonicalJson, type JsonObject } from "../json.ts";
import type { Approver, Approvers, Requirement, Tool } from "../policy.ts";
import { type CallRequest, callerKey, withoutClaims } from "../request.ts";
import { type Address, read, remove, type Step, write } from "../step.ts";
import type { Action, Answer, PendingAction, Statement } from "./action.ts";
import { approverWithKey, mayAnswer } from "./approvers.ts";
import { fingerprint } from "./fingerprint.ts";
import { digestOf, verifyToken } from "./token.ts";

/**
 * An action that waits. Spending its approval removes it, and since its id never returns, every token for it dies then.
 * It is a `pending` entry, which a flood may evict, until someone signs; from then on it is an `answered` one.
 */
export type PendingRecord = {
  readonly id: string;
  readonly expires: number;
  readonly why: string;
  readonly requires: readonly Requirement[];
  /** Verified again at each use, so that neither a write to the store nor a removed key can approve. */
  readonly tokens: readonly string[];
  /** Kept only where an approver can come and look. */
  readonly action: Action | undefined;
};

export type Signature = Answer & { readonly approver: Approver };

export function actionOf(step: Step, request: CallRequest, tool: Tool, args: JsonObject): Action {
  const { caller, run, cwd } = request;
  const hides = tool.secret.length > 0 || caller.claims !== undefined;
  return {
    tool: tool.name,
    arguments: withoutSecrets(tool, args),
    caller: withoutClaims(caller),
    run,
    cwd,
    policy: step.policy.digest(),
    sealed: hides ? keyedHash(step.facts.secret, canonicalJson([args, caller.claims ?? null])) : undefined,
  };
}

/** Where an action's unsigned record is, and what it weighs. The same action always has the same address. */
export type PendingAddress = Address & { readonly weight: number };

export function addressOf({ facts }: Step, action: Action): PendingAddress {
  const { key, size } = fingerprint(facts.secret, action);
  return { kind: "pending", owner: callerKey(action.caller), key, weight: facts.shared ? 1 + (size >> 10) : 1 };
}

export function findPending(step: Step, address: Address): PendingRecord | undefined {
  return read<PendingRecord>(step, answered(address)) ?? read<PendingRecord>(step, address);
}

export function savePending(step: Step, address: PendingAddress, record: PendingRecord): void {
  if (record.tokens.length === 0) {
    write(step, address, record, record.expires, address.weight + (record.why.length >> 10));
  } else {
    remove(step, address);
    write(step, answered(address), record, record.expires);
  }
}

export function spendPending(step: Step, address: Address): void {
  remove(step, address);
  remove(step, answered(address));
}

function answered({ owner, key }: Address): Address {
  return { kind: "answered", owner, key };
}

function statementOf(action: Action, { id, expires, why }: PendingRecord): Statement {
  return { id, expires: isoTime(expires), why, ...action };
}

/** Reads tokens for one pending action. A token that is false, or from someone who may not answer, gives undefined. */
export function signaturesOf(
  approvers: Approvers,
  action: Action,
  record: PendingRecord,
  tokens: readonly string[],
): (Signature | undefined)[] {
  if (tokens.length === 0) return [];
  const digest = digestOf(statementOf(action, record));
  return tokens.map((token) => {
    const answer = verifyToken(token, record.id, digest);
    const approver = answer && approverWithKey(approvers, answer.key);
    if (!answer || !approver || !mayAnswer(approver, record.requires, action.caller)) return undefined;
    return { verdict: answer.verdict, note: answer.note, approver };
  });
}

export function shownPending(action: Action, record: PendingRecord, shared: boolean, signed: string[]): PendingAction {
  const { tool, arguments: args, caller, run, cwd, policy, sealed } = action;
  const { id, why } = record;
  // A copy, since the reply goes to a program that may change it.
  const requires = [...record.requires];
  const expires = isoTime(record.expires);
  const route = shared ? "store" : "token";
  return { id, expires, route, why, tool, arguments: args, caller, run, cwd, policy, sealed, requires, signed };
}
