import { sha256 } from "./crypto.ts";
import { canonicalJson, type Json } from "./json.ts";
import type { Caller } from "./request.ts";

export const PERMIT_SECONDS = 60;

/** The payload of a permit, which is a JWT. */
export type PermitClaims = {
  /** Random, and so unique across stores and processes. */
  readonly jti: string;
  /** Seconds since the epoch, with a fraction. */
  readonly iat: number;
  readonly exp: number;
  readonly execution: string;
  /** Without its claims. */
  readonly caller: Caller;
  readonly run?: string | undefined;
  /** Where relative paths in the arguments start. */
  readonly cwd?: string | undefined;
  readonly tool: string;
  readonly arguments_sha256: string;
  /** The policy's digest. */
  readonly policy: string;
};

/** The first part of every permit that this key signs. Its `typ` is the format's version. */
export function permitHeader(publicKey: string): string {
  const header = { alg: "EdDSA", typ: "remit-permit-v1+jwt", kid: publicKey };
  return Buffer.from(JSON.stringify(header)).toString("base64url");
}

export function argumentsDigest(args: Json): string {
  return sha256(canonicalJson(args));
}
