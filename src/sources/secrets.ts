import { isAbsolute } from "node:path";
import { setMember } from "../core/json.ts";

const SECRET_NAME = /auth(?!or\b)|token|secret|key|passw|pass\b|credential|cookie|signature|_pat\b/i;
/** Cutting out "test" or "4096" would garble every text that happens to hold it. */
const ORDINARY_TEXT = /^(.{0,5}|[a-z]{6,8}|\d{6,8})$/is;
const SHORTEST_UNNAMED = 12;
const REDACTED = "[redacted]";

export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** The secrets that were handed to a source, so that they can be cut out of whatever it says. */
export class Secrets {
  readonly #spellings: string[] = [];

  add(secret: string): void {
    if (ORDINARY_TEXT.test(secret)) return;
    const spellings = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
    this.#spellings.push(...new Set(spellings.filter((spelling) => !this.#spellings.includes(spelling))));
    this.#spellings.sort((a, b) => b.length - a.length);
  }

  /** For a value whose name says nothing. Cutting out a folder or a word such as `production` would garble results. */
  addIfLikely(value: string): void {
    if (/^\w+:\/\//.test(value)) this.addCredentials(value);
    else if (value.length >= SHORTEST_UNNAMED && !isAbsolute(value)) this.add(value);
  }

  addCredentials(address: string): void {
    const url = URL.parse(address);
    if (url === null) return;
    this.add(url.password);
    this.add(process.getBuiltinModule("node:querystring").unescape(url.password));
    for (const [name, value] of url.searchParams) if (namesSecret(name)) this.add(value);
  }

  /** A copy of a JSON value without the secrets, or the value itself if none is known. */
  redact<T>(value: T): T {
    return this.#spellings.length === 0 ? value : (this.#copy(value) as T);
  }

  #copy(value: unknown): unknown {
    if (typeof value === "string") return this.#spellings.reduce((text, cut) => text.replaceAll(cut, REDACTED), value);
    if (Array.isArray(value)) return value.map((item) => this.#copy(item));
    if (typeof value !== "object" || value === null) return value;
    const copy = {};
    for (const [key, item] of Object.entries(value)) setMember(copy, this.#copy(key) as string, this.#copy(item));
    return copy;
  }
}
