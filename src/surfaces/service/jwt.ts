import { statSync } from "node:fs";
import { resolve } from "node:path";
import { createLocalJWKSet, createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import { type Json, member, memberAt, setMember } from "../../core/json.ts";
import { messageOf, visible } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { readTextFile } from "../../policy/text-file.ts";
import { parseExactly } from "../../sources/reply.ts";
import { readCaller } from "../../wire/caller.ts";
import { copyJson } from "../../wire/copy.ts";
import { readName } from "../../wire/fields.ts";
import { Unreadable } from "../../wire/limits.ts";
import { HttpRefusal } from "../http/refusal.ts";
import { type EndUsers, unauthorized } from "./authenticate.ts";
import type { Client } from "./client.ts";

interface JwtOptions {
  readonly issuer: string;
  readonly audience: string;
  /** A file, or a URL. */
  readonly jwks: string;
  /** Pairs of a caller's field, `claims.NAME` or `run`, and the claim that fills it. */
  readonly claims: readonly (readonly [field: string, claim: string])[];
  /** If given, only these tenants are served. */
  readonly tenants: readonly string[] | undefined;
  readonly namesRuns: boolean;
  warn(line: string): void;
}

/** No shared-secret algorithm, or a public key could be used to sign. */
const ALGORITHMS = [
  "RS256",
  "RS384",
  "RS512",
  "PS256",
  "PS384",
  "PS512",
  "ES256",
  "ES384",
  "ES512",
  "EdDSA",
  "Ed25519",
];
/** How many seconds the issuer's clock may be ahead of ours. */
const CLOCK_LEAD = 30;
const DEFAULT_CLAIMS = { id: "sub", tenant: "tenant", roles: "roles" };

/** Throws a `UserError` if the keys' file or URL is unfit. */
export function jwtUsers(options: JwtOptions): { endUsers: EndUsers; files: string[] } {
  const { issuer, audience, jwks, tenants, namesRuns, warn } = options;
  const isUrl = /^https?:\/\//i.test(jwks);
  const keys = isUrl ? remoteKeys(jwks) : fileKeys(jwks);
  const mapping = new Map([...Object.entries(DEFAULT_CLAIMS), ...options.claims]);
  const rules = {
    issuer,
    audience,
    algorithms: ALGORITHMS,
    requiredClaims: ["exp", "sub"],
    clockTolerance: CLOCK_LEAD,
  };

  const keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      return await keys(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      warn(visible(`Cannot get the issuer's keys, so end users are refused: ${messageOf(error)}`));
      throw new HttpRefusal(503, "keys_unavailable", "The issuer's keys cannot be read. Try again later.");
    }
  };

  /** The library leaves it to its caller to try each key, if a token names none and several fit. */
  async function verified(token: string) {
    try {
      return await jwtVerify(token, keyFor, rules);
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      for await (const key of error) {
        try {
          return await jwtVerify(token, key, rules);
        } catch (failure) {
          if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
        }
      }
      throw new errors.JWSSignatureVerificationFailed();
    }
  }

  async function endUsers(token: string): Promise<Client> {
    try {
      // The library's tolerance would also lengthen a token's life, and its payload has rounded 64-bit ids.
      const { exp = 0 } = (await verified(token)).payload;
      if (exp <= Date.now() / 1000) throw new Error("it has expired");
      const payload = parseExactly(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
      const { caller, run } = mapped(payload, mapping);
      if (tenants !== undefined && !tenants.includes(caller.tenant ?? "")) throw new Error("its tenant is not served");
      return { isHost: false, caller, run, namesRuns };
    } catch (error) {
      if (error instanceof HttpRefusal) throw error;
      throw unauthorized(`The token is refused: ${error instanceof Unreadable ? error.problem : messageOf(error)}`);
    }
  }
  return { endUsers, files: isUrl ? [] : [resolve(jwks)] };
}

/** Only chosen claims are copied. An approval is bound to the caller's claims, and must outlive a refreshed token. */
function mapped(payload: Json, mapping: ReadonlyMap<string, string>) {
  const fields: Record<string, unknown> = {};
  const claims = {};
  for (const [field, claim] of mapping) {
    const value = member(payload, claim) ?? memberAt(payload, claim.split("."));
    if (value === undefined) continue;
    if (field.startsWith("claims.")) setMember(claims, field.slice("claims.".length), value);
    else fields[field] = field === "roles" && typeof value === "string" ? value.split(" ").filter(Boolean) : value;
  }
  const { run, ...named } = fields;
  const caller = readCaller(Object.keys(claims).length > 0 ? { ...named, claims } : named, copyJson);
  if (caller.id === undefined) throw new Error("it names no user");
  return { caller, run: readName(run, "run") };
}

function remoteKeys(text: string): JWTVerifyGetKey {
  const url = URL.parse(text);
  if (!url || (url.protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))) {
    throw new UserError("--jwks must be a file or an https:// URL. Plain http:// is for this machine only.");
  }
  return createRemoteJWKSet(url);
}

/** Follows the file, so that a removed key stops counting at once. */
function fileKeys(file: string): JWTVerifyGetKey {
  const read = () => {
    const text = readTextFile(file, "JWKS");
    try {
      return createLocalJWKSet(JSON.parse(text));
    } catch {
      throw new UserError(`${file} is not a JWKS. It must be JSON like {"keys": [...]}.`);
    }
  };
  let keys = read();
  let changedWhenRead: number | undefined;
  return (header, token) => {
    const changed = statSync(file).ctimeMs;
    if (changed !== changedWhenRead) keys = read();
    changedWhenRead = changed;
    return keys(header, token);
  };
}
