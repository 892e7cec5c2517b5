import type { Entry } from "../entries.ts";
import { exact, type Field, UNKNOWN } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import { namesFlag } from "../matching.ts";
import { witness } from "../patterns.ts";
import { flagsOf, programName, programOf, spellingsIn } from "../programs/table.ts";
import { newShell, type World } from "../world.ts";
import { Call } from "./call.ts";

/** Reads `pnpm test:unit` as `pnpm run test:unit` and `pnpm tsc` as `pnpm exec tsc`, unless an entry has the short form. */
export function readCall(words: readonly Field[], line: Line): Call {
  const call = new Call(words);
  const first = call.operands[0]?.field;
  if (!programOf(call.name)?.shortens || !first || !words.includes(first)) return call;
  const spelledOut = (verb: string) => new Call(words.toSpliced(words.indexOf(first), 0, { text: verb }));
  restrict(spelledOut("run"), line);
  if (line.rules.allowing(call).length + line.rules.restricting(call).length > 0) return call;
  return spelledOut(isScript(first.text, programOf(call.name)?.builtIn, line) ? "run" : "exec");
}

/** pnpm runs any program if there is no such script, and no program has a colon in its name. */
function isScript(word: string, builtIn: string | undefined, line: Line): boolean {
  if (/^[\w-]+:[\w:-]+$/.test(word)) return true;
  if (builtIn === undefined || !/^[a-z][a-z\d-]*$/.test(word)) return false;
  return !spellingsIn(builtIn).flat().includes(word) && !line.rules.knows(word);
}

/** Judges a command by the scope's lists, and gives the entries that cover it. */
export function judgeByLists(call: Call, world: World, line: Line, lent: readonly Entry[] = []): Entry[] {
  const entries = [...restrict(call, line), ...line.rules.allowing(call, lent)];
  restrictHidden(call, line);
  const path = exact(call.words[0]);
  if (path === undefined) line.refuse(WHY.unknown);
  else if (line.rules.allowsFolderOf(path)) {
    line.report(line.files.program(path, world.cwd));
    entries.push(...line.rules.allowing(new Call([{ text: call.name }, ...call.words.slice(1)])));
  } else if (entries.length === 0) line.refuse(wraps(call) ? WHY.wrapper : WHY.notAllowed);
  const unnamed = call.flags.some((flag) => flag.guarded && !entries.some((entry) => namesFlag(entry.call(), flag)));
  if (unnamed) line.refuse(WHY.guarded);
  const isUnclear = call.program.opaque || call.hidesCommand() || call.undoesFlag();
  if (isUnclear || mayBeAnother(call, world, line)) line.refuse(WHY.unknown);
  return entries;
}

const wraps = ({ uses }: Call) => uses.some(({ role }) => role === "command" || role === "line");

/** Notes the `ask` and `deny` entries that a command matches, of those with at least so many words. */
function restrict(call: Call, line: Line, fewestWords = 1): Entry[] {
  const matched = line.rules.restricting(call).filter(({ words }) => words.length >= fewestWords);
  for (const { verdict } of matched) line.refuse(verdict === "deny" ? WHY.deny : WHY.ask, verdict);
  return matched;
}

/** Looks for a restricted command among the arguments of a program that might run them. */
function restrictHidden(call: Call, line: Line): void {
  const { launches, opaque } = call.program;
  const isWrapper = call.hidesCommand();
  if (call.listed && !launches && !opaque && !isWrapper) return;
  for (const [at, { text }] of call.words.entries()) {
    if (opaque && text.includes(" ")) line.grammar.text(text.replace(/^[\w-]+=/, ""), newShell(undefined), line);
    line.steps.spend(1 / 4);
    if (at === 0 || line.rules.restrictions(programName(text)).length === 0) continue;
    line.steps.spend(call.words.length / 8);
    // One word alone, as in `docker rm`, is no sign that it will be run.
    restrict(new Call(call.words.slice(at)), line, isWrapper ? 1 : 2);
  }
}

/** Whether a word that is not known could be a flag or an operand that changes the verdict. */
function mayBeAnother(call: Call, world: World, line: Line): boolean {
  if (call.words.every((word) => exact(word) !== undefined)) return false;
  const subcommand = (each: Call) => (each.subcommands > 0 ? each.operands[0]?.field.text : undefined);
  const restricted = line.rules
    .restrictions(call.name)
    .map((entry) => entry.call())
    .filter((model) => model.subcommands === 0 || subcommand(model) === subcommand(call));
  const operands = restricted.flatMap((model) => model.operands.slice(model.subcommands));
  const mayBeRestricted = (field: Field) => {
    const pattern = field.glob ?? field.text.replace(/[\uFDD0\uFDD1]/g, "*");
    return exact(field) === undefined && operands.some((other) => witness(pattern, other.field.text) !== undefined);
  };
  return (
    call.operands.some(({ field }) => mayBeRestricted(field) || mayImplyFlag(field, call, world, line)) ||
    call.unsure.some((field) => mayBeFlag(field, call, restricted, world, line))
  );
}

/** `git stash dro[p]` is `git stash drop`, beside a file of that name. */
function mayImplyFlag({ text, glob }: Field, { program }: Call, { cwd }: World, { files }: Line): boolean {
  if (!program.implies) return false;
  if (text.startsWith(UNKNOWN)) return true;
  if (glob === undefined) return false;
  const found = files.seen(glob, cwd);
  if (Object.values(program.implies).some((pattern) => found?.some((path) => pattern.test(path)))) return true;
  // Of the files that cannot be seen, those with an extension or a folder are taken to be just files.
  return (!found || files.changed) && !/[./]/.test(glob.replace(/\[.*\]/s, ""));
}

function mayBeFlag(field: Field, call: Call, restricted: readonly Call[], world: World, line: Line): boolean {
  const known = [...flagsOf(call.program)];
  const { touches, operands = [] } = call.program;
  // Of the programs that only print, those that have flags read them first.
  if (touches === "none" && operands.join() === "text" && restricted.length === 0) {
    return known.length > 0 && field === call.words[1];
  }
  if (field.glob === undefined || operands.includes("command") || operands.includes("joined")) return true;
  if (field.text.startsWith("-")) return !/^--(include|exclude|exclude-dir|glob)=[\w*.?-]+$/.test(field.text);
  const guarded = known
    .filter(([, flag]) => flag.guarded)
    .map(([name, { role }]) => (role === "program" ? `${name}*` : name));
  const named = restricted.flatMap(({ flags }) => flags.map(({ name }) => name));
  return line.files.mayBeFlag(field.glob, world.cwd, [...guarded, ...named]);
}
