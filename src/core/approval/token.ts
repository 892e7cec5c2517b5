import type { KeyObject } from "node:crypto";
import { nodeCrypto, sha256 } from "../crypto.ts";
import { isObject } from "../json.ts";
import {
  type Answer,
  answerText,
  KEY_PREFIX,
  NOTE_LENGTH,
  type SignedAnswer,
  type Statement,
  statementText,
  TOKEN_PREFIX,
} from "./action.ts";

// The last character has spare bits. They must be zero, or one key could be listed under two spellings.
export const PUBLIC_KEY = /^ed25519:[\w-]{42}[AEIMQUYcgkosw048]$/;

export function digestOf(statement: Statement): string {
  return sha256(statementText(statement));
}

export function publicKeyOf(privateKey: KeyObject): string {
  return KEY_PREFIX + nodeCrypto().createPublicKey(privateKey).export({ format: "jwk" }).x;
}

export function signToken(privateKey: KeyObject, statement: Statement, answer: Answer): string {
  const message = Buffer.from(answerText(digestOf(statement), answer));
  const signature = nodeCrypto().sign(null, message, privateKey).toString("base64url");
  return encodeToken({ id: statement.id, ...answer, key: publicKeyOf(privateKey), signature });
}

function encodeToken({ id, verdict, note, key, signature }: SignedAnswer): string {
  return TOKEN_PREFIX + Buffer.from(JSON.stringify({ id, verdict, note, key, signature })).toString("base64url");
}

/** What the token says, if it is a true signature over the statement with this digest. Whose key it is, is not checked. */
export function verifyToken(token: string, id: string, digest: string): SignedAnswer | undefined {
  const answer = decodeToken(token);
  if (answer?.id !== id) return undefined;
  return isSignedBy(answer.key, answerText(digest, answer), answer.signature) ? answer : undefined;
}

/** `key` must match `PUBLIC_KEY`. `signature` is in base64url. */
export function isSignedBy(key: string, text: string, signature: string): boolean {
  const { createPublicKey, verify } = nodeCrypto();
  const jwk = { kty: "OKP", crv: "Ed25519", x: key.slice(KEY_PREFIX.length) };
  const publicKey = createPublicKey({ format: "jwk", key: jwk });
  return verify(null, Buffer.from(text), publicKey, Buffer.from(signature, "base64url"));
}

function decodeToken(token: string): SignedAnswer | undefined {
  if (!token.startsWith(TOKEN_PREFIX)) return undefined;
  let body: unknown;
  try {
    body = JSON.parse(Buffer.from(token.slice(TOKEN_PREFIX.length), "base64url").toString());
  } catch {
    return undefined;
  }
  if (!isObject(body)) return undefined;
  const { id, verdict, note, key, signature } = body;
  if (typeof id !== "string" || (verdict !== "approve" && verdict !== "reject")) return undefined;
  if (typeof key !== "string" || !PUBLIC_KEY.test(key) || typeof signature !== "string") return undefined;
  if (note !== undefined && (typeof note !== "string" || note.length > NOTE_LENGTH)) return undefined;
  // Base64 decoders forgive stray characters. An altered token must not pass.
  const isExact = (text: string) => Buffer.from(text, "base64url").toString("base64url") === text;
  return isExact(signature) && isExact(token.slice(TOKEN_PREFIX.length))
    ? { id, verdict, note, key, signature }
    : undefined;
}
