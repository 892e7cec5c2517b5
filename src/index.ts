export type { Answer, PendingAction } from "./core/approval/action.ts";
export type { Json, JsonObject } from "./core/json.ts";
export type { PermitClaims } from "./core/permit.ts";
export type { Allowed, Decision, Denied, EndReply, NeedsApproval, Reply, ResultReply } from "./core/reply.ts";
export type { Caller, ToolFormat } from "./core/request.ts";
export { UserError } from "./core/user-error.ts";
export type { DenyCode, Standing } from "./core/verdict.ts";
export { generateKey, type KeyPair, signApproval } from "./surfaces/library/approvals.ts";
export { createGate } from "./surfaces/library/create-gate.ts";
export { forModel } from "./surfaces/library/for-model.ts";
export {
  createPermitVerifier,
  type PermitCode,
  type PermitVerdict,
  type PermitVerifier,
  type PermitVerifierOptions,
} from "./surfaces/library/permits.ts";
export type * from "./surfaces/library/types.ts";
