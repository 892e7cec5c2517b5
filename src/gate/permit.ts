import { resolve } from "node:path";
import { publicKeyOf } from "../core/approval/token.ts";
import { nodeCrypto, randomHex } from "../core/crypto.ts";
import { argumentsDigest, PERMIT_SECONDS, type PermitClaims, permitHeader } from "../core/permit.ts";
import type { Allowed } from "../core/reply.ts";
import { type CallRequest, withoutClaims } from "../core/request.ts";
import { readKeyFile } from "./key-file.ts";

export interface PermitSigner {
  /** The key's absolute path. */
  readonly file: string;
  sign(request: CallRequest, allowed: Allowed, policyDigest: string): string;
}

/** Throws a `UserError` if the file holds no key. */
export function permitSigner(keyFile: string): PermitSigner {
  const key = readKeyFile(keyFile);
  const header = permitHeader(publicKeyOf(key));
  return {
    file: resolve(keyFile),
    sign({ caller, run, cwd, tool }, allowed, policy) {
      const iat = Date.now() / 1000;
      const claims: PermitClaims = {
        // Two stores both have an execution "x1".
        jti: randomHex(16),
        iat,
        exp: Math.floor(iat) + PERMIT_SECONDS,
        execution: allowed.execution,
        caller: withoutClaims(caller),
        run,
        cwd,
        tool,
        arguments_sha256: argumentsDigest(allowed.arguments),
        policy,
      };
      const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
      return `${signed}.${nodeCrypto().sign(null, Buffer.from(signed), key).toString("base64url")}`;
    },
  };
}
