import type { Miss } from "../../scopes/scope.ts";
import type { Entry } from "../entries.ts";
import { exact, type Field } from "../field.ts";
import { judgeExpanded } from "../files/expanded.ts";
import { type Cwd, type Files, NETWORK, UNKNOWN_FILE } from "../files/files.ts";
import { foldersAt, judgeContents, judgeDestination, judgeTree } from "../files/folders.ts";
import { isInlineCode } from "../files/possible-paths.ts";
import { LIMITS } from "../limits.ts";
import { type Line, WHY } from "../line.ts";
import { isPattern } from "../patterns.ts";
import { isHarmlessOption } from "../variables.ts";
import type { Call } from "./call.ts";
import type { Use } from "./call-parts.ts";
import { judgeCompared } from "./comparing.ts";
import { judgeOutputs } from "./outputs.ts";
import { isPlainAwk, isPlainJq, isPlainSed } from "./scripts.ts";
import { judgeStaging } from "./staging.ts";
import { sweepOf } from "./sweeps.ts";

const IS_PLAIN = {
  sed: isPlainSed,
  awk: isPlainAwk,
  jq: isPlainJq,
  option: isHarmlessOption,
  suffix: (text: string) => /^(\.(bak|backup|orig|old|tmp)|[~eE])$/.test(text),
};

/** Judges each word of a command by its role, except those that it runs. Gives the folder that it works in. */
export function judgeUses(call: Call, start: Cwd, entries: readonly Entry[], line: Line): Cwd {
  const { files } = line;
  const { namedIgnoreFile } = files;
  files.links.nextCommand();
  const passed = [start];
  for (const field of call.fieldsAs("folder")) {
    const from = passed.at(-1);
    const miss = exact(field) === undefined ? UNKNOWN_FILE : files.path(field.text, from);
    line.report(miss);
    if (!miss) passed.push(foldersAt(field.text, from, files).at(-1));
  }
  const cwd = passed.at(-1);
  line.report(judgeStaging(call, cwd, files));
  const { rewrites } = call.program;
  if (rewrites === "operands" ? call.operands.length > call.subcommands : rewrites) files.rewritten = true;
  // `git -C` moves before all else. `tar -C` moves only for some of its words.
  for (const folder of call.subcommands > 0 ? [cwd] : passed) {
    for (const use of call.uses) line.report(unlessUnaimed(judgeUse(use, call, folder, files), use, call));
    for (const use of call.program.expands ? call.uses : []) line.report(judgeAsPattern(use, call, folder, files));
    line.report(judgeOutputs(call, folder, files));
    if (call.program.makes) line.report(judgePlacing(call, folder, files));
  }
  line.report(judgeUnnamed(call, cwd, files));
  if (call.program.compares) line.report(judgeCompared(call.fieldsAs("revision"), cwd, files));
  if (call.program.onlyReads) files.namedIgnoreFile = namedIgnoreFile;
  const namesSetting = entries.some((entry) => entry.call().operands.length > call.subcommands);
  if (call.fieldsAs("setting").length > 0 && !namesSetting) line.refuse(WHY.guarded);
  return cwd;
}

/** `cat *.json` is not aimed at the policy, so it keeps the scope's `else`, which a user may lift. */
function unlessUnaimed(miss: Miss | undefined, { field }: Use, call: Call): Miss | undefined {
  const isUnaimed = miss?.verdict === "deny" && call.program.onlyReads && /^(\.\/)?\*[^/]*$/.test(field.glob ?? "");
  return isUnaimed ? { why: "reads one of Remit's own files through a wildcard", detail: miss.detail } : miss;
}

function judgeAsPattern({ role, field }: Use, call: Call, cwd: Cwd, files: Files): Miss | undefined {
  if (role === "destination") return isPattern(field.text) ? UNKNOWN_FILE : undefined;
  const namesFiles = role === "file" || role === "tree" || role === "target";
  return namesFiles ? judgeExpanded(field, cwd, sweepOf(call, role), files) : undefined;
}

function judgeUse({ role, field, isOperand }: Use, call: Call, cwd: Cwd, files: Files): Miss | undefined {
  const text = exact(field);
  switch (role) {
    case "maybe":
    case "revision":
      return files.maybe(field, cwd);
    case "include":
      return field.text.startsWith("!") ? undefined : files.maybe(field, cwd);
    case "file":
    case "destination":
      if (text === "-") return undefined;
      return isOperand && call.program.touches === "here" ? files.listed(field, cwd) : files.file(field, cwd);
    case "existing":
      return files.ifThere(field.text, cwd);
    case "archive": {
      if (field.text.includes(":")) return NETWORK;
      const named = (path: string) => files.file({ text: path }, cwd);
      const packedOrNot = (path: string) => named(path) ?? named(path.replace(/(?<=[^/])(\.[a-z\d]+|[-_]g?z)$/i, ""));
      return text === "-" ? undefined : files.each(field, cwd, packedOrNot);
    }
    case "tree":
    case "target":
      return judgeTree(field, cwd, sweepOf(call, role), files);
    case "program":
      return judgeCode(field, call, cwd, files);
    case "interpreter":
      return text === undefined ? UNKNOWN_FILE : judgeInterpreter(text, cwd, files);
    case "sed":
    case "awk":
    case "jq":
    case "option":
    case "suffix":
      return text !== undefined && text.length <= LIMITS.text && IS_PLAIN[role](text) ? undefined : { why: WHY.script };
    default: {
      // Whatever the word is for, its glob lists a folder, and may become several words.
      const matters = call.program.touches !== "none" || field.text.includes("/");
      return field.glob !== undefined && matters ? files.file(field, cwd) : undefined;
    }
  }
}

function judgeCode(field: Field, call: Call, cwd: Cwd, files: Files): Miss | undefined {
  const text = exact(field);
  if (text === undefined || /^([-+]|\/dev\/)/.test(text) || isInlineCode(text)) return UNKNOWN_FILE;
  // Many installed programs are shell scripts, so `bash egrep` runs one.
  const mayBeInstalled = call.program.searchesPath && !/[/.]/.test(text) && !files.has(text, cwd);
  return files.file(field, cwd) ?? (mayBeInstalled ? UNKNOWN_FILE : undefined);
}

function judgeInterpreter(text: string, cwd: Cwd, files: Files): Miss | undefined {
  if (text.includes("/")) return files.program(text, cwd);
  return /^(python|pypy|\.venv|(python|pypy)?\d[\d.]*t?)$/.test(text) ? undefined : { why: WHY.guarded };
}

function judgePlacing(call: Call, cwd: Cwd, files: Files): Miss | undefined {
  const links = call.program.makes === "link";
  const replaces = call.has(links ? "-T -n -h --no-dereference" : "-T");
  const [destination, ...more] = call.fieldsAs("destination");
  return more.length > 0
    ? UNKNOWN_FILE
    : judgeDestination(destination, call.fieldsAs("tree", "target"), cwd, { links, replaces }, files);
}

/** Judges the folder that a program works on without naming it. */
function judgeUnnamed(call: Call, cwd: Cwd, files: Files): Miss | undefined {
  const { touches, operands = [] } = call.program;
  if (touches === undefined) return files.here(cwd);
  const namesOne = call.uses.some(({ role, isOperand, doubtful }) => isOperand && !doubtful && role !== "text");
  if (touches !== "here" || namesOne) return undefined;
  const role = operands.at(-1) ?? "file";
  if (role === "file" || files.place === undefined) return files.here(cwd);
  if (cwd === undefined) return UNKNOWN_FILE;
  return files.here(cwd) ?? judgeContents(cwd, cwd, sweepOf(call, role), files);
}
