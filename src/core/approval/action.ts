// A browser imports this file too, so it uses nothing from Node.
import { canonicalJson, type JsonObject } from "../json.ts";
import type { Requirement } from "../policy.ts";
import type { Caller } from "../request.ts";

/** One call, exactly, as an approver sees it. */
export type Action = {
  readonly tool: string;
  /** The final arguments, with secret ones hidden. */
  readonly arguments: JsonObject;
  /** Without its claims. */
  readonly caller: Caller;
  readonly run?: string | undefined;
  readonly cwd?: string | undefined;
  /** The policy's digest. */
  readonly policy: string;
  /** A keyed hash that binds what is not shown: secret arguments and the caller's claims. */
  readonly sealed?: string | undefined;
};

/** All that a signature covers. */
export type Statement = Action & {
  /** Used once, and only by the store or process that opened the action. */
  readonly id: string;
  readonly expires: string;
  /** Why approval is needed. */
  readonly why: string;
};

export type PendingAction = Statement & {
  /** `token` when no other process can see the gate's state, so the answer must travel in the request. */
  readonly route: "store" | "token";
  readonly requires: readonly Requirement[];
  /** Who has approved so far. */
  readonly signed: readonly string[];
};

export type Answer = {
  readonly verdict: "approve" | "reject";
  /** With a rejection, it reaches the model. */
  readonly note?: string | undefined;
};

/** The text whose SHA-256, in hex, is the action's digest. */
export function statementText(statement: Statement): string {
  const { id, expires, why, tool, arguments: args, caller, run, cwd, policy, sealed } = statement;
  return canonicalJson({ id, expires, why, tool, arguments: args, caller, run, cwd, policy, sealed });
}

/** The text that an approver's key signs. */
export function answerText(digest: string, { verdict, note }: Answer): string {
  return `remit-approval-v1\n${canonicalJson({ digest, verdict, note })}`;
}

export const TOKEN_PREFIX = "remit1.";
export const KEY_PREFIX = "ed25519:";
export const NOTE_LENGTH = 1000;

/** A token is `TOKEN_PREFIX` and then this, as JSON in base64url. */
export type SignedAnswer = Answer & {
  /** The pending action's id. */
  readonly id: string;
  /** `KEY_PREFIX` and then the raw public key in base64url. */
  readonly key: string;
  /** In base64url. */
  readonly signature: string;
};
