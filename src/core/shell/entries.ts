import { once } from "../once.ts";
import { Call } from "./commands/call.ts";
import { wordsOfEntry } from "./entry-text.ts";
import type { Field } from "./field.ts";
import { isInstance, startsWith } from "./matching.ts";
import { programName, programOf } from "./programs/table.ts";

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

type EntriesFor = (program: string) => readonly Entry[];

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
  readonly #allow: EntriesFor;
  readonly #ask: EntriesFor;
  readonly #deny: EntriesFor;

  constructor(lists: Lists) {
    this.#allow = byProgram(lists.allow);
    this.#ask = byProgram(lists.ask, "needs_approval");
    this.#deny = byProgram(lists.deny, "deny");
  }

  /** Whether the table of programs or an entry has this one. */
  knows(program: string): boolean {
    return programOf(program) !== undefined || this.#allow(program).length > 0 || this.restrictions(program).length > 0;
  }

  /** The `ask` and `deny` entries for a program. */
  restrictions(program: string): Entry[] {
    return [...this.#deny(program), ...this.#ask(program)];
  }

  /** Those of them that a command matches. */
  restricting(call: Call): Entry[] {
    return this.restrictions(call.name).filter((entry) => isInstance(call, entry.call()));
  }

  /** The `allow` entries that a command starts with. `lent` are what the entries of its wrapper go on to name. */
  allowing(call: Call, lent: readonly Entry[] = []): Entry[] {
    return [...this.#allow(call.name), ...lent].filter(
      (entry) => mayStart(call, entry) && startsWith(call, entry.call()),
    );
  }

  /** Whether an entry such as `./` or `scripts/` covers a program that is named by its path. */
  allowsFolderOf(path: string): boolean {
    if (!path.includes("/") || /^[/~]|(^|\/)\.\.\//.test(path)) return false;
    const bare = (text: string) => text.replace(/^\.\//, "");
    return this.#allow("").some(({ words: [folder] }) => folder !== undefined && bare(path).startsWith(bare(folder)));
  }

  /** Whether an `allow` entry names a variable: for this command, or on its own for all. */
  namesVariable(name: string, value: string, words: readonly Field[] = []): boolean {
    const general = this.#allow("").filter((entry) => entry.words.length === 0);
    return [...general, ...(words.length > 0 ? this.allowing(new Call(words)) : [])].some(({ variables }) =>
      variables.some((variable) => variable === `${name}=` || variable === `${name}=${value}`),
    );
  }
}

/** Spares reading as a command each entry for another subcommand. */
function mayStart({ words }: Call, { words: [, second] }: Entry): boolean {
  return second === undefined || second.startsWith("-") || words.some(({ text }) => text === second);
}

/** A list is long and a line names few programs, so an entry is read only when its program comes up. */
function byProgram(texts: readonly string[] = [], verdict?: Entry["verdict"]): EntriesFor {
  const bare = texts.map((text) => (/[A-Z'"\x80-\uffff]/.test(text) ? text.toLowerCase().replace(/['"]/g, "") : text));
  // An entry without a program is a folder or a variable.
  const mayName = (program: string, text = "") => (program === "" ? /[/=]|^\s|^$/.test(text) : text.includes(program));
  const read = new Map<string, readonly Entry[]>();
  return (program) => {
    const entries =
      read.get(program) ??
      texts
        .filter((_, at) => mayName(program, bare[at]))
        .map((text) => entryOf(wordsOfEntry(text), verdict))
        .filter(({ words }) => programName(words[0] ?? "") === program);
    // Only names that the policy has are kept, so lines cannot make this grow.
    if (entries.length > 0) read.set(program, entries);
    return entries;
  };
}

/** What an entry goes on to name behind its wrapper, as an entry of its own. */
export function wrappedBy(entry: Entry): Entry[] {
  const commands = entry.call().uses.filter(({ role }) => role === "command");
  return commands.map(({ field, rest = [] }) => entryOf([field, ...rest].map(({ text }) => text)));
}
