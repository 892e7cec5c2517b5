import { once } from "../once.ts";
import { Call, type GivenFlag } from "./commands/call.ts";
import { wordsOfEntry } from "./entry-text.ts";
import { exact, type Field } from "./field.ts";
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

/** A program in one of these is the one that its bare name would find. */
const SYSTEM_FOLDER = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/(?=[^/]+$)/;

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
    return [...(this.#allow.get(call.name) ?? []), ...lent].filter((entry) => startsWith(call, entry));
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

/** Whether an entry names a guarded flag. If it gives the flag a value, it names just that one. */
export function namesFlag(entry: Entry, flag: GivenFlag): boolean {
  return entry
    .call()
    .flags.some(({ name, value }) => name === flag.name && (!value || value.text === exact(flag.value)));
}

/** Known flags before a subcommand are passed over, and a guarded flag that the entry names may stand anywhere. */
function startsWith(call: Call, entry: Entry): boolean {
  const begins = (words: readonly Field[], start: readonly string[]) =>
    start.length > 0 &&
    start.every(
      (word, at) => word === exact(words[at]) || (at === 0 && word === exact(words[0])?.replace(SYSTEM_FOLDER, "")),
    );
  if (begins(call.words, entry.words)) return true;
  const model = entry.call();
  if (model.uses.some(({ rest }) => rest?.length)) return false;
  return (
    begins(
      call.words.filter((word) => !call.globalWords.has(word) && !call.guardedWords.has(word)),
      model.words.filter((word) => !model.guardedWords.has(word)).map(({ text }) => text),
    ) &&
    model.flags.every(
      ({ name, value, guarded }) =>
        !guarded || call.flags.some((flag) => flag.name === name && (!value || value.text === exact(flag.value))),
    )
  );
}

/** Whether a command has the flags of an `ask` or `deny` entry, anywhere, and its other words, in order. */
function isInstance(call: Call, model: Call): boolean {
  // For a program outside the table, a word after a flag may be its value, however it is attached.
  const values = call.flags.flatMap(({ value }) => value?.text ?? []);
  const wanted = model.operands.filter(({ field, doubtful }) => !(doubtful && values.includes(field.text)));
  const hasSubcommands = !call.listed || call.subcommands > 0 || call.program.commands !== undefined;
  let matched = 0;
  for (const { field, doubtful } of call.operands) {
    if (matched === wanted.length) break;
    if (field.text === wanted[matched]?.field.text) matched++;
    else if (matched === 0 && hasSubcommands && !doubtful && !wanted[0]?.doubtful) return false;
  }
  const runs = (each: Call) =>
    each.uses.flatMap(({ role, rest = [] }) => (role === "command" ? rest.map(({ text }) => text) : []));
  return (
    matched === wanted.length &&
    model.flags.every((flag) => hasFlag(call, flag)) &&
    runs(model).every((word) => runs(call).includes(word))
  );
}

function hasFlag(call: Call, wanted: GivenFlag): boolean {
  // The letters of a cluster are asked for one by one.
  if (/^-[a-zA-Z]{2,4}$/.test(wanted.name) && call.program.syntax !== "words") return true;
  const text = wanted.value?.text.replace(/^=/, "");
  return call.flags.some(
    ({ name, value, known }) =>
      (name === wanted.name || (!known && /^--./.test(name) && wanted.name.startsWith(name))) &&
      (text === undefined ||
        (value ? value.text.replace(/^=/, "") === text : call.operands.some(({ field }) => field.text === text))),
  );
}
