import { base64url } from "jose";
import {
  type Answer,
  answerText,
  KEY_PREFIX,
  type SignedAnswer,
  type Statement,
  statementText,
  TOKEN_PREFIX,
} from "../../../core/approval/action.ts";

const ALGORITHM = "Ed25519";
const DATABASE = { name: "remit-inbox", version: 1, store: "keys", entry: "approver" } as const;

/** The approver's key. The browser signs with its private half, and gives that to no script, this one included. */
export interface Key {
  readonly public: string;
  sign(text: string): Promise<string>;
}

/** This browser's key, made on the first visit. Throws with advice for the person if it cannot have one. */
export async function loadKey(): Promise<Key> {
  if (!isSecureContext) {
    throw new Error(
      "Browsers sign only on a secure page. Open the inbox over HTTPS, or at localhost through a tunnel.",
    );
  }
  const candidate = await crypto.subtle.generateKey(ALGORITHM, false, ["sign"]).catch(() => {
    throw new Error("This browser cannot make Ed25519 keys. Update it, or use remit approve in a terminal.");
  });
  const { publicKey, privateKey } = await keepFirst(candidate as CryptoKeyPair).catch(() => {
    throw new Error("This browser will not store a key. Allow site data for this address, and reload.");
  });
  const encode = (bytes: ArrayBuffer) => base64url.encode(new Uint8Array(bytes));
  return {
    public: KEY_PREFIX + encode(await crypto.subtle.exportKey("raw", publicKey)),
    sign: async (text) => encode(await crypto.subtle.sign(ALGORITHM, privateKey, new TextEncoder().encode(text))),
  };
}

/** Stores the pair unless there is one already. It is one transaction, so two new tabs end up with the same key. */
async function keepFirst(candidate: CryptoKeyPair): Promise<CryptoKeyPair> {
  const opening = indexedDB.open(DATABASE.name, DATABASE.version);
  opening.onupgradeneeded = () => opening.result.createObjectStore(DATABASE.store);
  const store = (await resultOf(opening)).transaction(DATABASE.store, "readwrite").objectStore(DATABASE.store);
  const kept = await resultOf<CryptoKeyPair | undefined>(store.get(DATABASE.entry));
  if (kept === undefined) await resultOf(store.add(candidate, DATABASE.entry));
  return kept ?? candidate;
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export async function digestOf(statement: Statement): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(statementText(statement)));
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function tokenFor(key: Key, statement: Statement, answer: Answer): Promise<string> {
  const signature = await key.sign(answerText(await digestOf(statement), answer));
  const signed: SignedAnswer = { id: statement.id, ...answer, key: key.public, signature };
  return TOKEN_PREFIX + base64url.encode(JSON.stringify(signed));
}
