import { once } from "./once.ts";

/** `node:crypto` takes milliseconds to load, and most decisions need none of it. */
export const nodeCrypto = once(() => process.getBuiltinModule("node:crypto"));

export function sha256(text: string): string {
  return nodeCrypto().hash("sha256", text, "hex");
}

/** A 128-bit hash that only a holder of `key` can compute, so a short value cannot be guessed from it. */
export function keyedHash(key: string, text: string): string {
  return nodeCrypto().createHmac("sha256", key).update(text).digest("base64url").slice(0, 22);
}

export function randomHex(bytes: number): string {
  return nodeCrypto().randomBytes(bytes).toString("hex");
}
