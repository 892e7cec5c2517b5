import { randomBytes } from "node:crypto";
import { jwtVerify, SignJWT } from "jose";
import { isSignedBy } from "../../core/approval/token.ts";
import { randomHex } from "../../core/crypto.ts";
import { signInText } from "./protocol.ts";

/** In seconds. The page signs in again by itself. */
const LIFETIMES = { challenge: 60, session: 900 } as const;
type Purpose = keyof typeof LIFETIMES;

/** Proves which key a browser holds. Challenges and sessions are sealed and not stored, so a stranger can fill nothing. */
export class Sessions {
  readonly #secret = randomBytes(32);
  readonly #answered = new Set<string>();

  challenge(): Promise<string> {
    return this.#seal("challenge", randomHex(16));
  }

  /** Whether this is the key's signature over a challenge of ours that is still fresh. */
  async isProof(key: string, challenge: string, signature: string): Promise<boolean> {
    const isFresh = (await this.#unseal("challenge", challenge)) !== undefined;
    return isFresh && isSignedBy(key, signInText(challenge), signature);
  }

  /** A session for a proven key, or undefined if that challenge has opened one already. */
  open(key: string, challenge: string): Promise<string> | undefined {
    if (this.#answered.has(challenge)) return undefined;
    this.#answered.add(challenge);
    setTimeout(() => this.#answered.delete(challenge), LIFETIMES.challenge * 1000).unref();
    return this.#seal("session", key);
  }

  /** A session names a key and no approver, so the policy in force decides what it may see. */
  keyOf(session: string): Promise<string | undefined> {
    return this.#unseal("session", session);
  }

  #seal(aud: Purpose, sub: string): Promise<string> {
    const token = new SignJWT({ aud, sub }).setExpirationTime(`${LIFETIMES[aud]}s`);
    return token.setProtectedHeader({ alg: "HS256" }).sign(this.#secret);
  }

  async #unseal(audience: Purpose, token: string): Promise<string | undefined> {
    const verified = await jwtVerify(token, this.#secret, { audience, algorithms: ["HS256"] }).catch(() => undefined);
    return verified?.payload.sub;
  }
}
