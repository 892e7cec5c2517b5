import { asAssignment, judgeExport } from "./assignments.ts";
import { Call, type Use } from "./call.ts";
import { type Entry, entryOf, namesFlag } from "./entries.ts";
import { ANYTHING, exact, type Field, UNKNOWN } from "./field.ts";
import { type Line, WHY } from "./line.ts";
import { witness } from "./patterns.ts";
import { flagsOf, programName } from "./programs/table.ts";
import { judgeUses } from "./uses.ts";
import { either, newShell, type Outcome, type World } from "./world.ts";

export interface Launch {
  /** Standard input, if the line spells it out. */
  readonly input?: Field | undefined;
  /** What the wrapper's `allow` entries go on to name, as `npx tsc` names `tsc`. */
  readonly lent?: readonly Entry[];
  /** Set if the command runs in the shell itself, where it may change the shell's state. */
  readonly builtin?: ((call: Call, world: World, line: Line) => Outcome | undefined) | undefined;
}

/** Syntax that `sh` reads in another way than Bash, if it is Dash. */
const BASH_ONLY = /\$['"]|&>|\[\[|(?<!\$)\(\(|\w\+=|\b(function|source|pushd|popd|declare|typeset|select)\b/;

/** Judges one command, and each that it runs in turn. */
export function judgeCommand(words: readonly Field[], world: World, line: Line, launch: Launch): Outcome {
  if (words.length === 0) return either([world]);
  line.spend(words.length / 8);
  const call = new Call(words);
  judgeRestrictions(call, line);
  const entries = judgeAllowance(call, world, line, launch.lent);
  const cwd = judgeUses(call, world.cwd, entries, line);
  const inShell = launch.builtin !== undefined && /^(command|builtin|eval)$/.test(words[0]?.text ?? "");
  const inner = inShell ? world : newShell(cwd);
  const outcomes = call.uses.flatMap((use) => {
    if (use.role !== "command")
      return use.role === "line" || use.role === "joined" ? judgeSource(use, call, inner, line) : [];
    const lent = entries.flatMap((entry) =>
      entry
        .call()
        .uses.filter(({ role }) => role === "command")
        .map(({ field, rest = [] }) => entryOf([field, ...rest].map(({ text }) => text))),
    );
    const next = { input: launch.input, lent, builtin: inShell ? launch.builtin : undefined };
    return line.within(undefined, () => judgeCommand(wrapped(use, call, inner, line), inner, line, next));
  });
  judgeMissingProgram(call, inner, line, launch.input);
  const outcome = inShell ? outcomes[0] : launch.builtin?.(call, world, line);
  if (/^(echo|printf|cat)$/.test(call.name))
    line.printed =
      launch.input?.text ??
      call.operands
        .map(({ field }) => field.text)
        .join(" ")
        .replaceAll("\\n", "\n");
  if (call.program.touches !== "none") line.files.changed = true;
  return outcome ?? either([world]);
}

function judgeRestrictions(call: Call, line: Line): void {
  const test = (each: Call, fewestWords?: number) => {
    const verdict = line.rules.verdictOn(each, fewestWords);
    if (verdict) line.refuse(verdict === "deny" ? WHY.deny : WHY.ask, verdict);
  };
  test(call);
  const wraps = call.uses.some(({ role }) => role === "command" || role === "joined");
  // A program that the table lacks may run its arguments. One word alone, as in `docker rm`, is no sign of that.
  const anywhere = !call.listed || call.program.launches || call.program.opaque || (wraps && call.unclear);
  if (!anywhere) return;
  call.words.forEach((word, at) => {
    if (at === 0) return;
    if (call.program.opaque && word.text.includes(" "))
      line.grammar.text(word.text.replace(/^[\w-]+=/, ""), newShell(undefined), line);
    if (line.rules.restrictions(programName(word.text)).length === 0) return;
    line.spend(call.words.length / 8);
    test(new Call(call.words.slice(at)), wraps ? 1 : 2);
  });
}

/** Gives the `allow` entries that cover a command. */
function judgeAllowance(call: Call, world: World, line: Line, lent: readonly Entry[] | undefined): Entry[] {
  const path = exact(call.words[0]);
  const entries = line.rules.allowing(call, lent);
  if (path === undefined) line.refuse(WHY.unknown);
  else if (entries.length === 0 && line.rules.allowsFolderOf(path))
    line.report(line.files.file({ text: path }, world.cwd));
  else if (entries.length === 0) line.refuse(WHY.notAllowed);
  if (call.flags.some((flag) => flag.guarded && !entries.some((entry) => namesFlag(entry, flag))))
    line.refuse(WHY.guarded);
  const runsMore =
    call.program.input === "line" ||
    call.uses.some(({ role, isOperand }) => isOperand && (role === "command" || role === "joined"));
  if (
    call.program.opaque ||
    (runsMore && call.unclear) ||
    call.unsure.some((field) => mayChangeCall(field, call, world, line))
  )
    line.refuse(WHY.unknown);
  return entries;
}

/** Whether a word that is not known could be a flag or a subcommand that matters. */
function mayChangeCall(field: Field, call: Call, world: World, line: Line): boolean {
  const restricted = line.rules.restrictions(call.name).map((entry) => entry.call());
  const known = [...flagsOf(call.program)];
  const printsOnly = call.program.touches === "none" && call.program.operands?.join() === "text";
  // Only the first argument of `printf` can be a flag.
  if (printsOnly && restricted.length === 0) return known.length > 0 && field === call.words[1];
  if (field.glob === undefined || call.program.touches === "none" || /^-/.test(field.text))
    return !/^--(in|ex)clude[\w-]*=[\w*.?-]+$/.test(field.text);
  const flags = [
    ...known
      .filter(([, { guarded }]) => guarded)
      .map(([spelling, { role }]) => (role === "program" ? `${spelling}*` : spelling)),
    ...restricted.flatMap((model) => model.flags.map(({ name }) => name)),
  ];
  const operands = restricted.flatMap((model) => model.operands.slice(model.subcommands));
  return (
    operands.some(({ field: { text } }) => witness(field.glob ?? "", text) !== undefined) ||
    line.files.mayBeFlag(field.glob, world.cwd, flags)
  );
}

/** The words of the command that a wrapper runs. */
function wrapped({ field, rest = [] }: Use, call: Call, world: World, line: Line): Field[] {
  const words = [field, ...rest];
  if (call.program.feeds) {
    const holder = call.flags.find(({ name }) => name === "-I" || name === "-i")?.value?.text ?? "{}";
    const filled = words.map((word) =>
      word.text.includes(holder) ? { ...word, text: word.text.replaceAll(holder, UNKNOWN) } : word,
    );
    return call.program.syntax === "words" ? filled : [...filled, ANYTHING];
  }
  if (!call.program.assigns) return words;
  const start = words.findIndex((word) => !asAssignment(word));
  const command = start < 0 ? [{ text: "printenv" }] : words.slice(start);
  for (const word of words.slice(0, start >>> 0)) {
    const [name, value] = asAssignment(word) ?? [];
    if (name && value) judgeExport(name, value, world, line, command);
  }
  return command;
}

function judgeSource({ role, field, rest = [] }: Use, call: Call, world: World, line: Line): Outcome {
  const words = role === "joined" ? [field, ...rest] : [field];
  const source = words.map(({ text }) => text).join(" ");
  if (words.some((word) => exact(word) === undefined)) line.refuse(WHY.unknown);
  if (call.name !== "bash" && call.name !== "eval" && BASH_ONLY.test(source)) line.refuse(WHY.syntax);
  line.spend(source.length / 64);
  const counted = role === "line" && rest.every(({ many, glob }) => !many && glob === undefined);
  return line.grammar.text(source, counted ? { ...world, parameters: rest.slice(1) } : world, line);
}

/** With nothing to run, `env` prints the environment, and an interpreter runs its input. */
function judgeMissingProgram(call: Call, world: World, line: Line, input: Field | undefined): void {
  if (
    call.uses.some(({ role, isOperand }) => role === "command" || role === "joined" || (isOperand && role !== "text"))
  )
    return;
  if (call.name === "env") judgeCommand([{ text: "printenv" }], world, line, {});
  if (!call.program.input || call.program.operands?.[0] === "maybe" || call.has("--version")) return;
  if (call.program.input === "code" || !input) line.refuse(WHY.unknown);
  if (call.program.input === "line") {
    const text = input?.text ?? line.printed;
    line.printed = "";
    // A command in it could read part of the script as its own input, and so change how the rest is read.
    if (/\b(read|head|dd|xargs|sed)\b/.test(text)) line.refuse(WHY.unknown);
    judgeSource({ role: "joined", field: { text } }, call, world, line);
  }
}
