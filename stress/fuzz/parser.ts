import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { once } from "../../src/core/once.ts";
import { UserError } from "../../src/core/user-error.ts";
import type { Edit, Random } from "./mutate.ts";

/** The outcome of an input that the first check of syntax turned away. */
export const UNREAD = Symbol("unread");

export interface Parser {
  readonly seeds: () => string[];
  /** Pieces of the format, to splice in. */
  readonly words: readonly string[];
  /** Unless given, `editText`. */
  readonly edit?: Edit;
  /** Throws on a fault. Gives a short name for what happened: an input that gets a new one joins the corpus. */
  readonly run: (input: string, random: Random) => unknown;
}

export function fixtureTexts(ending: string, folder = "fixtures"): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => readFileSync(`${folder}/${name}`, "utf8"));
}

export function fixtureRequests(folder?: string) {
  const lines = fixtureTexts(".cases.ndjson", folder).flatMap((text) => text.split("\n").filter(Boolean));
  return lines.flatMap((line) => JSON.parse(line).send ?? []);
}

export const wordsOf = (list: TemplateStringsArray) => String(list.raw[0]).trim().split(/\s+/);

export const JSON_WORDS = wordsOf`{ } [ ] , : " {} [] "" null true false 0 -0 1.5 1e5 1e999 1e-400 0.1234567890123456789
  9007199254740993 123456789012345 \u0061 \ud800 \" \\ "id": "a":1, "__proto__": "constructor": "toString" /* */ //`;

export function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

/** How the engine words a fault of ours. A refusal that passes one on names no cause that a user could mend. */
export const ENGINE_ERROR =
  /Cannot (read propert|convert|destructure|use 'in')|is not (a function|iterable)|call stack size|URI malformed|circular structure|Invalid (string|array) length/;

export async function unlessRefused<T>(run: () => T | Promise<T>): Promise<T | UserError> {
  try {
    return await run();
  } catch (error) {
    if (error instanceof UserError && !ENGINE_ERROR.test(error.message)) return error;
    throw error;
  }
}

/** A message without what it quotes, as the name of an outcome. */
export const gist = (message: string) =>
  message
    .slice(0, 400)
    .replace(/"(\\.|[^"\\])*"|\S*[/\d]\S*/g, "")
    .slice(0, 40);

const scratch = once(() => {
  const folder = mkdtempSync(join(tmpdir(), "remit-fuzz-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  return folder;
});

/** For a parser that takes only a path. */
export function saved(name: string, text: string): string {
  const path = join(scratch(), name);
  // Some file systems flush a file that is cut to nothing and written again.
  rmSync(path, { force: true });
  writeFileSync(path, text);
  return path;
}
