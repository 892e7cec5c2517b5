// Once Git has staged a new settings file, the agent's next `git stash` or `git switch` takes the hook away with it.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { git } from "../../gate/run-git.ts";
import { readTextFile, saveTextFile } from "../../policy/text-file.ts";

const HEADING = "# remit hook install";

/** Undefined outside a repository, and without Git. */
function gitBeside(file: string, ...args: string[]): string | undefined {
  return git(dirname(file), "--literal-pathspecs", ...args)
    ?.toString()
    .replace(/\n$/, "");
}

/** The list of files that only this clone ignores, and the lines that put `file` on it. */
function exclusionOf(file: string): { list: string; text: string; lines: string } | undefined {
  const path = gitBeside(file, "rev-parse", "--git-path", "info/exclude");
  const folder = gitBeside(file, "rev-parse", "--show-prefix");
  if (path === undefined || folder === undefined) return undefined;
  const list = resolve(dirname(file), path);
  const lines = `${HEADING}\n/${(folder + basename(file)).replace(/[\\*?[]/g, "\\$&")}\n`;
  return { list, text: existsSync(list) ? readTextFile(list, "list of ignored files") : "", lines };
}

/** Makes Git ignore a file that it would otherwise offer to add. Gives the list that now names it. */
export function excludeFromGit(file: string): string | undefined {
  const isNew = gitBeside(file, "ls-files", "--others", "--exclude-standard", "--", basename(file));
  const exclusion = isNew ? exclusionOf(file) : undefined;
  if (exclusion === undefined) return undefined;
  const { list, text, lines } = exclusion;
  if (!text.includes(lines)) saveTextFile(list, text.replace(/[^\n]$/, "$&\n") + lines);
  return list;
}

export function dropExclusion(file: string): void {
  const exclusion = exclusionOf(file);
  if (exclusion?.text.includes(exclusion.lines))
    saveTextFile(exclusion.list, exclusion.text.replace(exclusion.lines, ""));
}
