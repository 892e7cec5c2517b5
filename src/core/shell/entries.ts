import { once } from "../once.ts";
import { Call } from "./commands/call.ts";
import { wordsOfEntry } from "./entry-text.ts";
import type { Field } from "./field.ts";
import { isInstance, startsWith } from "./matching.ts";
import { programName } from "./programs/table.ts";

export interface Lists {
  readonly allow?: readonly string[] | undefined;
  readonly ask?: readonly string[] | undefined;
  readonly deny?: readonly string[] | undefined;
}

export interface Entry {
  /** Absent in `allow`. */
  readonly verdict?: "deny" | "needs_approval" | undefined;
  /** `NAME=value` or `NAME=`, as they stand before the command. */
  readonly variables: readonly string[];
  readonly words: readonly string[];
  /** The entry, read as a command would be. */
  readonly call: () => Call;
}

function entryOf(all: readonly string[], verdict?: Entry["verdict"]): Entry {
  const count = all.findIndex((word) => !/^\w+=/.test(word));
  const words = count < 0 ? [] : all.slice(count);
  return {
    verdict,
    variables: all.slice(0, all.length - words.length),
    words,
    call: once(() => new Call(words.map((text) => ({ text })))),
  };
}

/** A shell scope's entries. */
export class Rules {
  readonly #allow: ReadonlyMap<string, Entry[]>;
  readonly #ask: ReadonlyMap<string, Entry[]>;
  readonly #deny: ReadonlyMap<string, Entry[]>;

  constructor(lists: Lists) {
    this.#allow = byProgram(lists.allow);
    this.#ask = byProgram(lists.ask, "needs_approval");
    this.#deny = byProgram(lists.deny, "deny");
  }

  names(program: string): boolean {
    return this.#allow.has(program) || this.restrictions(program).length > 0;
  }

  /** The `ask` and `deny` entries for a program. */
  restrictions(program: string): Entry[] {
    return [...(this.#deny.get(program) ?? []), ...(this.#ask.get(program) ?? [])];
  }

  /** Those of them that a command matches. */
  restricting(call: Call): Entry[] {
    return this.restrictions(call.name).filter((entry) => isInstance(call, entry.call()));
  }

  /** The `allow` entries that a command starts with. `lent` are what the entries of its wrapper go on to name. */
  allowing(call: Call, lent: readonly Entry[] = []): Entry[] {
    return [...(this.#allow.get(call.name) ?? []), ...lent].filter((entry) => startsWith(call, entry.call()));
  }

  /** Whether an entry such as `./` or `scripts/` covers a program that is named by its path. */
  allowsFolderOf(path: string): boolean {
    if (!path.includes("/") || /^[/~]|(^|\/)\.\.\//.test(path)) return false;
    const bare = (text: string) => text.replace(/^\.\//, "");
    return (
      this.#allow.get("")?.some(({ words: [folder] }) => folder !== undefined && bare(path).startsWith(bare(folder))) ??
      false
    );
  }

  /** Whether an `allow` entry names a variable: for this command, or on its own for all. */
  namesVariable(name: string, value: string, words: readonly Field[] = []): boolean {
    const general = this.#allow.get("")?.filter((entry) => entry.words.length === 0) ?? [];
    return [...general, ...(words.length > 0 ? this.allowing(new Call(words)) : [])].some(({ variables }) =>
      variables.some((variable) => variable === `${name}=` || variable === `${name}=${value}`),
    );
  }
}

function byProgram(texts: readonly string[] = [], verdict?: Entry["verdict"]): Map<string, Entry[]> {
  const entries = new Map<string, Entry[]>();
  for (const text of texts) {
    const entry = entryOf(wordsOfEntry(text), verdict);
    const name = programName(entry.words[0] ?? "");
    entries.set(name, [...(entries.get(name) ?? []), entry]);
  }
  return entries;
}

/** What an entry goes on to name behind its wrapper, as an entry of its own. */
export function wrappedBy(entry: Entry): Entry[] {
  const commands = entry.call().uses.filter(({ role }) => role === "command");
  return commands.map(({ field, rest = [] }) => entryOf([field, ...rest].map(({ text }) => text)));
}
