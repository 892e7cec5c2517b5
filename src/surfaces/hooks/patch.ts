import { once } from "../../core/once.ts";
import { quote } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import type { ToolUse } from "./host.ts";

// Codex trims what Unicode calls white space, which is not what `trim` removes.
const EDGES = once(() => /^\p{White_Space}+|(?<!\p{White_Space})\p{White_Space}+$/gu);
const FILE_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ?(.*)$/is;
const FRAME = /^\*\*\* (?:Begin Patch|End Patch|End of File)$/;
/** Another machine's files, or a header behind a line end that only some readers see. */
const UNCLEAR = /^\*\*\* Environment ID:|[\r\u2028\u2029][ \t]*\*\*\* /;
const IN_SHELL = /^(?:cd ([\w./-]+) && )?apply_?patch <<(['"])(\w+)\2\n(.*)\n\3\n?$/s;

/** The arguments of a call that hold a patch. */
export function patchArguments({ name, kind, input }: ToolUse): string[] {
  if (kind !== "write") return [];
  return ["input", "patch", ...(name === "apply_patch" ? ["command"] : [])].filter((key) => input[key] !== undefined);
}

/**
 * Every file that a patch may add, change, delete or move to. Whether an indented header counts depends on what
 * stands before it, so here it always does.
 */
export function filesInPatch(patch: string): string[] {
  const files = patch.split("\n").flatMap((line) => {
    const trimmed = line.replace(EDGES(), "");
    const file = FILE_HEADER.exec(trimmed)?.[1];
    const isUnknown = file === undefined && line.startsWith("*** ") && !FRAME.test(trimmed);
    if (isUnknown || UNCLEAR.test(trimmed) || /\p{Cc}/u.test(file ?? "")) {
      throw new UserError(`The patch has a line that Remit cannot judge: ${quote(trimmed)}.`);
    }
    return file ?? [];
  });
  if (files.length === 0) throw new UserError("The patch names no file.");
  return [...new Set(files)];
}

/** Codex applies a patch itself when a shell line is only `apply_patch` and a quoted here-document. */
export function patchInShell(line: string): { patch: string; folder: string | undefined } | undefined {
  const [, folder, , end = "", patch] = IN_SHELL.exec(line) ?? [];
  const endsEarly = patch?.split("\n").includes(end);
  return patch === undefined || endsEarly || folder?.startsWith("-") ? undefined : { patch, folder };
}
