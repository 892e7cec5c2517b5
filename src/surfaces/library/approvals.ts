import { type Answer, NOTE_LENGTH, type PendingAction } from "../../core/approval/action.ts";
import { publicKeyOf, signToken } from "../../core/approval/token.ts";
import { nodeCrypto } from "../../core/crypto.ts";
import type { NeedsApproval } from "../../core/reply.ts";
import { UserError } from "../../core/user-error.ts";
import { keyFromPem } from "../../gate/key-file.ts";

export interface KeyPair {
  /** PKCS#8 in PEM, as `remit keygen` writes it. */
  readonly privateKey: string;
  /** As a policy lists it: `ed25519:…`. */
  readonly publicKey: string;
}

/** Makes an Ed25519 key, for an approver or for signing permits. */
export function generateKey(): KeyPair {
  const { privateKey } = nodeCrypto().generateKeyPairSync("ed25519");
  return {
    privateKey: String(privateKey.export({ type: "pkcs8", format: "pem" })),
    publicKey: publicKeyOf(privateKey),
  };
}

/** Signs an approver's answer to a pending action. Send the token as a request's `approval`, or to `gate.submit`. */
export function signApproval(
  approval: NeedsApproval["approval"],
  privateKey: string,
  answer: Answer = { verdict: "approve" },
): string {
  const { verdict, note } = answer;
  if (verdict !== "approve" && verdict !== "reject") throw new UserError('The verdict must be "approve" or "reject".');
  if (note !== undefined && note.length > NOTE_LENGTH) {
    throw new UserError(`A note holds at most ${NOTE_LENGTH} characters.`);
  }
  return signToken(keyFromPem(privateKey, "The text of the key"), pendingAction(approval), { verdict, note });
}

export function pendingAction(approval: NeedsApproval["approval"]): PendingAction {
  if (approval?.route === "store" || approval?.route === "token") return approval;
  throw new UserError(
    'Pass the "approval" of a decision that waits for a signature. Under "by": "host" there is none.',
  );
}
