import type { KeyObject } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { nodeCrypto } from "../core/crypto.ts";
import { codeOf } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { causeOf, makeFolder, readTextFile } from "../policy/text-file.ts";

/** A key is an Ed25519 private key as PKCS #8 in PEM, which `openssl` and every JOSE library read too. */
export function keyFromPem(pem: string, subject: string): KeyObject {
  try {
    const key = nodeCrypto().createPrivateKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // Reported below, in the user's words.
  }
  throw new UserError(`${subject} is not an unencrypted Ed25519 private key in PEM. \`remit keygen\` makes one.`);
}

export function readKeyFile(path: string): KeyObject {
  return keyFromPem(readTextFile(path, "key file"), path);
}

/** An approver's key proves who signed only while nobody else can read it. */
export function readPrivateKeyFile(path: string): KeyObject {
  const key = readKeyFile(path);
  if (process.platform !== "win32" && (statSync(path).mode & 0o077) !== 0) {
    throw new UserError(`Other users can read the key file ${path}. Run \`chmod 600\` on it, or make a new key.`);
  }
  return key;
}

/** Never overwrites, and never follows a link at `path`. */
export function writeKeyFile(path: string, key: KeyObject): void {
  try {
    makeFolder(dirname(path), 0o700);
    writeFileSync(path, key.export({ type: "pkcs8", format: "pem" }), { flag: "wx", mode: 0o600, flush: true });
  } catch (error) {
    const exists = codeOf(error) === "EEXIST";
    throw new UserError(
      `Cannot write the key file ${path}: ${exists ? "it exists, and no key is overwritten" : causeOf(error)}.`,
    );
  }
}
