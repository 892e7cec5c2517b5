import { readdirSync, readFileSync } from "node:fs";
import type { Random } from "./mutate.ts";

export interface Target {
  readonly seeds: () => string[];
  /** Pieces of the format, to splice in. */
  readonly words: readonly string[];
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
