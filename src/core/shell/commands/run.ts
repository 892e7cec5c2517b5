import { type Entry, wrappedBy } from "../entries.ts";
import { ANYTHING, exact, type Field, isSingle, UNKNOWN } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import type { Program } from "../programs/program.ts";
import { asAssignment, judgeExport } from "../syntax/assignments.ts";
import { either, merge, newShell, type Outcome, type World } from "../world.ts";
import { judgeByLists, readCall } from "./allowance.ts";
import { runBuiltin } from "./builtins.ts";
import type { Call } from "./call.ts";
import type { Use } from "./call-parts.ts";
import { fallbacksOf } from "./fallbacks.ts";
import { isKnownPackage } from "./packages.ts";
import { judgeUses } from "./uses.ts";

interface Launch {
  /** It runs in the shell itself, and so may be a builtin that changes the shell's state. */
  readonly inShell: boolean;
  /** Standard input, if the line spells it out. */
  readonly input?: Field | undefined;
  /** What the wrapper's entries go on to name, as `npx tsc` names `tsc`. */
  readonly lent?: readonly Entry[];
  /** Its wrapper looks it up among npm packages. */
  readonly packages?: Program["packages"];
  /** Its wrapper expands the patterns among its words. */
  readonly expands?: Program["expands"];
}

/** Syntax that `sh` reads in another way than Bash, if it is Dash. */
const BASH_ONLY =
  /\$['"]|&>|\[\[|(?<!\$)\(\(|\w\+=|(^|[;&|({\n]) ?(function|source|pushd|popd|declare|typeset|select)\s/;

/** Stands in for a flag that was taken as a value. A count means nothing, and leaves no doubt on the next word. */
const IDLE_FLAG: Field = { text: "-1" };

/** Judges one command, and each that it runs in turn. */
export function judgeCommand(words: readonly Field[], world: World, line: Line, launch: Launch): Outcome {
  if (words.length === 0) return either([world]);
  line.steps.spend(words.length / 8);
  const call = readCall(words, line);
  if (launch.expands) call.program = { ...call.program, expands: true };
  const entries = judgeByLists(call, world, line, launch.lent);
  if (launch.packages && !launch.lent?.length) {
    if (call.listed && !call.program.packaged) line.refuse(WHY.notAllowed);
    if (launch.packages === "any" && !isKnownPackage(words[0]?.text ?? "", world.cwd, line.files)) {
      line.refuse(WHY.download);
    }
  }
  // A flag that may be another's value hides no word, so the command is also judged without it.
  const doubtful = call.listed ? call.ambiguous.filter((each) => words.includes(each)) : [];
  for (const word of doubtful) {
    const others = words.with(words.indexOf(word), IDLE_FLAG);
    line.within(undefined, () => judgeCommand(others, world, line, { ...launch, inShell: false }));
  }
  const cwd = judgeUses(call, world.cwd, entries, line);
  const wrapsInShell = launch.inShell && /^(command|builtin|eval)$/.test(words[0]?.text ?? "");
  const inner = wrapsInShell ? world : newShell(cwd);
  for (const command of fallbacksOf(call, cwd, line)) {
    line.within(undefined, () => judgeCommand(command, inner, line, { inShell: false, input: launch.input }));
  }
  if (call.program.touches !== "none") line.files.changed = true;
  const [outcome] = call.uses.flatMap((use) => {
    if (use.role === "line" || use.role === "joined") return judgeSource(use, call, inner, line);
    if (use.role !== "command") return [];
    const lent = entries.flatMap(wrappedBy);
    const { packages, expands } = call.program;
    const next = { inShell: wrapsInShell, input: launch.input, lent, packages, expands };
    return line.within(undefined, () => judgeCommand(wrapped(use, call, inner, line), inner, line, next));
  });
  if (!outcome) judgeWithoutProgram(call, inner, line, launch.input);
  if (/^(echo|printf|cat)$/.test(call.name)) line.printed = launch.input?.text ?? printedBy(call);
  if (!launch.inShell) return either([world]);
  return (wrapsInShell ? outcome : runBuiltin(call, world, line)) ?? either([world]);
}

const printedBy = ({ operands }: Call) => operands.map(({ field }) => field.text.replaceAll("\\n", "\n")).join(" ");

/** The words of the command that a wrapper runs. */
function wrapped({ field, rest = [] }: Use, call: Call, world: World, line: Line): Field[] {
  const words = [field, ...rest];
  if (call.program.feeds) return fed(words, call, line);
  if (!call.program.assigns) return words;
  const start = words.findIndex((word) => !asAssignment(word));
  const command = start < 0 ? [{ text: "printenv" }] : words.slice(start);
  for (const word of start < 0 ? words : words.slice(0, start)) {
    const [name, value] = asAssignment(word) ?? [];
    if (name && value) judgeExport(name, value, world, line, command);
  }
  return command;
}

/** `find` puts its names in the place of `{}`. The others may also add them at the end. */
function fed(words: readonly Field[], call: Call, line: Line): Field[] {
  const given = call.flags.findLast(({ name }) => name === "-I" || name === "-i")?.value ?? { text: "{}" };
  if (exact(given) === undefined) line.refuse(WHY.unknown);
  const holder = call.name.startsWith("fd") ? "{" : given.text;
  const filled = words.map((word) => ({ ...word, text: word.text.replaceAll(holder, UNKNOWN) }));
  return call.name === "find" ? filled : [...filled, ANYTHING];
}

function judgeSource({ role, field, rest = [] }: Use, call: Call, world: World, line: Line): Outcome {
  const words = role === "joined" ? [field, ...rest] : [field];
  const source = words.map(({ text }) => text).join(" ");
  if (words.some((word) => exact(word) === undefined)) line.refuse(WHY.unknown);
  if (call.name !== "bash" && call.name !== "eval" && BASH_ONLY.test(source.replace(/[ \t]+/g, " "))) {
    line.refuse(WHY.syntax);
  }
  const counted = role === "line" && rest.every(isSingle);
  const outcome = line.grammar.text(source, counted ? { ...world, parameters: rest.slice(1) } : world, line);
  if (call.name !== "eval") return outcome;
  // The shell outlives a syntax error in the text, and the parser misses some. Only the lines before it have then run.
  if (source.trim().includes("\n")) line.refuse(WHY.syntax);
  return merge([outcome, { ok: [], failed: [world] }]);
}

/** With nothing to run, `env` prints the environment, and an interpreter runs its input. */
function judgeWithoutProgram(call: Call, world: World, line: Line, input: Field | undefined): void {
  if (call.name === "env") judgeCommand([{ text: "printenv" }], world, line, { inShell: false });
  const hasProgram = call.uses.some(
    ({ role, isOperand, doubtful }) => isOperand && role === "program" && !(doubtful && line.feedsInput),
  );
  // In `perl -iv`, the `v` is a value, and does not ask for the version.
  const mayBeValue = line.feedsInput && call.flags.some(({ known, value }) => !known && !value);
  const needsNone = (call.program.operands?.[0] === "maybe" || call.has("--version")) && !mayBeValue;
  if (!call.program.input || hasProgram || needsNone) return;
  const text = input?.text ?? line.printed;
  line.printed = "";
  // A command could take some of the later lines as its own input, and so change how the rest is read.
  if (call.program.input === "code" || !input || text.trim().includes("\n")) line.refuse(WHY.unknown);
  if (call.program.input === "line") judgeSource({ role: "joined", field: { text } }, call, world, line);
}
