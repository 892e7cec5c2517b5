import type { Call } from "./commands/call.ts";
import type { GivenFlag } from "./commands/call-parts.ts";
import { exact, type Field } from "./field.ts";

/* How a command is compared with a `model`: an entry, read as a command would be. */

/** A program in one of these is the one that its bare name would find. */
const SYSTEM_FOLDER = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/(?=[^/]+$)/;

/** Whether an entry names a guarded flag. If it gives the flag a value, it names just that one. */
export function namesFlag(model: Call, flag: GivenFlag): boolean {
  return model.flags.some((named) => covers(named, flag));
}

function covers({ name, value }: GivenFlag, flag: GivenFlag): boolean {
  return name === flag.name && (!value || value.text === exact(flag.value));
}

/** Known flags before a subcommand are passed over, and a guarded flag that the entry names may stand anywhere. */
export function startsWith(call: Call, model: Call): boolean {
  // In `npm -v false publish`, the flag is switched off.
  if (asksForVersion(model) && call.operands.length > 0) return false;
  if (begins(call.words, model.words)) return true;
  if (model.uses.some(({ rest }) => rest?.length)) return false;
  const words = call.words.filter((word) => !call.globalWords.has(word) && !call.guardedWords.has(word));
  const start = model.words.filter((word) => !model.guardedWords.has(word));
  return (
    begins(words, start) &&
    model.flags.every((named) => !named.guarded || call.flags.some((flag) => covers(named, flag)))
  );
}

function asksForVersion({ words, program }: Call): boolean {
  return program.commands !== undefined && words.length === 2 && /^(-v|--version)$/i.test(words[1]?.text ?? "");
}

function begins(words: readonly Field[], start: readonly Field[]): boolean {
  const bareName = exact(words[0])?.replace(SYSTEM_FOLDER, "");
  return (
    start.length > 0 && start.every(({ text }, at) => text === exact(words[at]) || (at === 0 && text === bareName))
  );
}

/** Whether a command has the flags of an `ask` or `deny` entry, anywhere, and its other words, in order. */
export function isInstance(call: Call, model: Call): boolean {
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
