import { fullPath } from "../../core/scopes/path-text.ts";
import { contentsOf } from "../../core/shell/files/sweep.ts";
import { Steps } from "../../core/shell/limits.ts";
import { expandBraces } from "../../core/shell/syntax/braces.ts";
import { quote } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { realDisk } from "../../gate/real-disk.ts";
import type { ToolUse } from "./host.ts";

/** The arguments of a call that hold file name patterns. For a search, `pattern` is the text to find. */
export function patternArguments({ kind }: ToolUse): string[] {
  if (kind === "list") return ["pattern", "glob_pattern"];
  return kind === "search" ? ["glob", "include", "include_pattern"] : [];
}

/** Paths that stand for the folders and the names that a pattern spells. */
export function pathsReached(pattern: string, folder: string): string[] {
  return globsIn(pattern, folder).flatMap(spelledBy);
}

function globsIn(pattern: string, folder: string): string[] {
  // Claude Code splits a filter at spaces and commas. A leading `!` only leaves files out.
  const globs = expandBraces(pattern).flatMap((glob) => [glob, ...glob.split(/[\s,]+/)]);
  return [...new Set(globs)]
    .filter((glob) => glob !== "" && !glob.startsWith("!"))
    .map((glob) => (glob.startsWith("~") ? glob : fullPath(glob, folder)));
}

/** `.env*` spells `.env`, and `*.pem` spells `x.pem`. `**` may stand for no folder, so a `..` after it climbs. */
function spelledBy(glob: string): string[] {
  const names = glob.split("/").filter((name) => name !== "**");
  const spell = (star: string) =>
    names.map((name) => name.replace(/\\(.)|\[(.)\]/g, "$1$2").replaceAll("*", star) || name).join("/") || ".";
  return [spell(""), spell("x")];
}

export function filesUnder(folder: string): string[] {
  const found = contentsOf(folder, {}, realDisk, new Steps());
  if (found === undefined) throw new UserError(`Not all of ${quote(folder)} can be read. Give a narrower, full path.`);
  return found.map(({ path }) => path);
}
