import type { Miss } from "../scopes/scope.ts";
import type { Call, Use } from "./call.ts";
import type { Entry } from "./entries.ts";
import { exact, type Field } from "./field.ts";
import { LIMITS } from "./limits.ts";
import { type Line, WHY } from "./line.ts";
import { isPattern } from "./patterns.ts";
import type { Role } from "./programs/program.ts";
import { isPlainAwk, isPlainJq, isPlainSed } from "./scripts.ts";
import type { Sweep } from "./trees.ts";
import { isHarmlessOption } from "./variables.ts";

type Cwd = string | undefined;

const IS_PLAIN = { sed: isPlainSed, awk: isPlainAwk, jq: isPlainJq, option: isHarmlessOption };

/** Judges each word of a command by its role, except those that it runs. Gives the folder that it works in. */
export function judgeUses(call: Call, start: Cwd, entries: readonly Entry[], line: Line): Cwd {
  const { files } = line;
  const { program } = call;
  const fieldsAs = (...roles: Role[]) => call.uses.filter(({ role }) => roles.includes(role)).map(({ field }) => field);
  files.command++;
  let cwd = start;
  const passed = [start];
  for (const field of fieldsAs("folder")) {
    const miss = exact(field) === undefined ? { why: WHY.unknown } : files.file(field, cwd);
    line.report(miss);
    if (!miss) cwd = files.foldersAt(field.text, cwd).at(-1);
    passed.push(cwd);
  }
  const sweep: Sweep = {
    follows: program.follows,
    skipsHidden: program.skipsHidden,
    includes: fieldsAs("include"),
    excludes: fieldsAs("exclude"),
  };
  // `git -C` moves before all else. `tar -C` moves only for some of its words.
  for (const folder of call.subcommands > 0 ? [cwd] : passed) {
    for (const use of call.uses) line.report(judgeUse(use, call, folder, sweep, entries, line));
    if (program.makes) {
      const how = {
        links: program.makes === "link",
        replaces: call.has("-T") || (program.makes === "link" && call.has("-n --no-dereference")),
      };
      line.report(
        files.destination(fieldsAs("destination")[0] ?? { text: "." }, fieldsAs("tree", "target"), folder, how),
      );
    }
  }
  const namesFiles = call.uses.some(({ role, isOperand }) => isOperand && role !== "text");
  const implied = program.operands?.at(-1);
  if (program.touches === undefined) line.report(files.here(cwd));
  else if (program.touches === "here" && !namesFiles)
    line.report(files.here(cwd, implied === "file" ? undefined : { ...sweep, destroys: implied === "target" }));
  return cwd;
}

function judgeUse(
  { role, field }: Use,
  call: Call,
  cwd: Cwd,
  sweep: Sweep,
  entries: readonly Entry[],
  line: Line,
): Miss | undefined {
  const { files } = line;
  const text = exact(field);
  switch (role) {
    case "maybe":
    case "revision":
    case "include":
      return files.maybe(role === "include" && field.text.startsWith("!") ? { text: "" } : field, cwd);
    case "file":
    case "destination":
      return text === "-" ? undefined : files.file(field, cwd);
    case "tree":
      return text === "-" ? undefined : files.tree(field, cwd, sweep);
    case "target":
      return files.tree(field, cwd, { destroys: true }) ?? ownGlob(field, cwd, line);
    case "program":
      if (text === undefined || /^([-+]|\/dev\/|\/proc\/|data:|https?:)/.test(text)) return { why: WHY.unknown };
      return files.file(field, cwd);
    case "sed":
    case "awk":
    case "jq":
    case "option":
      return text !== undefined && text.length <= LIMITS.text && IS_PLAIN[role](text) ? undefined : { why: WHY.script };
    case "setting":
      return entries.some((entry) => entry.call().operands.length > call.subcommands)
        ? undefined
        : { why: WHY.guarded };
    default:
      // Whatever the word is for, its glob lists a folder, and may become several words.
      return field.glob !== undefined && (call.program.touches !== "none" || field.text.includes("/"))
        ? files.file(field, cwd)
        : undefined;
  }
}

/** Git and rimraf expand wildcards that the shell left alone, and read a leading colon as a way to name more. */
function ownGlob({ text, glob }: Field, cwd: Cwd, line: Line): Miss | undefined {
  if (text.startsWith(":")) return { why: WHY.unknown };
  return glob === undefined && isPattern(text)
    ? line.files.tree({ text, glob: text }, cwd, { destroys: true })
    : undefined;
}
