import { KEY_PREFIX } from "../../core/approval/action.ts";
import { nodeCrypto } from "../../core/crypto.ts";
import type { JsonObject } from "../../core/json.ts";
import { argumentsDigest, type PermitClaims, permitHeader } from "../../core/permit.ts";
import { UserError } from "../../core/user-error.ts";
import { requestFromValue } from "../../wire/request.ts";
import { spendInMemory } from "./spent-permits.ts";

export interface PermitVerifierOptions {
  /** The public half of the gate's signing key, as SPKI in PEM or as `ed25519:…`. Give several while changing keys. */
  readonly publicKey: string | readonly string[];
  /**
   * Records a permit's id, and gives `true` only the first time, atomically. The record may go at `expires`, in
   * milliseconds since the epoch. Executors that share a key must share this. By default ids are kept in this process.
   */
  readonly spend?: ((id: string, expires: number) => boolean | Promise<boolean>) | undefined;
}

const REASONS = {
  permit_invalid: "This is not a permit that the gate signed.",
  permit_mismatch: "The permit is for another tool or other arguments.",
  permit_expired: "The permit has expired.",
  permit_too_old:
    "The permit is older than this verifier, so it may have been used before a restart. Ask for a new one.",
  permit_spent: "The permit has been used.",
  state_unavailable: "The permit cannot be marked as used. Try again later.",
} as const;

export type PermitCode = keyof typeof REASONS;

export type PermitVerdict =
  | { readonly ok: true; readonly claims: PermitClaims; readonly arguments: JsonObject }
  | { readonly ok: false; readonly code: PermitCode; readonly reason: string };

/** Never rejects. Run the tool only on `ok`, and with the verdict's `arguments`. */
export type PermitVerifier = (
  permit: unknown,
  call: { readonly tool: string; readonly arguments: unknown },
) => Promise<PermitVerdict>;

/** For an executor that holds the credentials, and runs only what a gate in another process allowed. */
export function createPermitVerifier(options: PermitVerifierOptions): PermitVerifier {
  const keys = new Map([options.publicKey].flat().map(readPublicKey));
  const spend = options.spend ?? spendInMemory();
  const knowsSince = options.spend ? 0 : Date.now() / 1000;
  const refusal = (code: PermitCode) => ({ ok: false, code, reason: REASONS[code] }) as const;

  return async (permit, call) => {
    const claims = typeof permit === "string" ? signedClaims(permit, keys) : undefined;
    if (claims === undefined) return refusal("permit_invalid");
    const asked = requestFromValue({ tool: call?.tool, arguments: call?.arguments });
    if (asked.op !== "call" || asked.tool !== claims.tool) return refusal("permit_mismatch");
    if (argumentsDigest(asked.arguments) !== claims.arguments_sha256) return refusal("permit_mismatch");
    const expires = claims.exp * 1000;
    if (!(Date.now() < expires)) return refusal("permit_expired");
    if (claims.iat < knowsSince) return refusal("permit_too_old");
    try {
      if ((await spend(claims.jti, expires)) !== true) return refusal("permit_spent");
    } catch {
      return refusal("state_unavailable");
    }
    // A slow store may have dropped the record of an earlier use by now.
    return Date.now() < expires ? { ok: true, claims, arguments: asked.arguments } : refusal("permit_expired");
  };
}

/** The header is matched whole and never parsed, so a permit can choose neither its algorithm nor its type. */
function signedClaims(permit: string, keys: Map<string, PublicJwk>): PermitClaims | undefined {
  const [header = "", payload = "", encoded = "", extra] = permit.split(".", 4);
  const key = keys.get(header);
  const signature = Buffer.from(encoded, "base64url");
  if (key === undefined || extra !== undefined || signature.toString("base64url") !== encoded) return undefined;
  if (!nodeCrypto().verify(null, Buffer.from(`${header}.${payload}`), { key, format: "jwk" }, signature)) {
    return undefined;
  }
  return JSON.parse(Buffer.from(payload, "base64url").toString());
}

type PublicJwk = { kty: "OKP"; crv: "Ed25519"; x: string };

function readPublicKey(text: string): [header: string, key: PublicJwk] {
  const jwkOf = (x: string): PublicJwk => ({ kty: "OKP", crv: "Ed25519", x });
  try {
    const given = text.trim();
    const source = given.startsWith(KEY_PREFIX)
      ? ({ key: jwkOf(given.slice(KEY_PREFIX.length)), format: "jwk" } as const)
      : given;
    const { crv, x } = nodeCrypto().createPublicKey(source).export({ format: "jwk" });
    if (crv === "Ed25519" && x !== undefined) return [permitHeader(KEY_PREFIX + x), jwkOf(x)];
  } catch {
    // Reported below, in the user's words.
  }
  throw new UserError(`The publicKey must be an Ed25519 public key: the text of a PEM file, or "${KEY_PREFIX}…".`);
}
