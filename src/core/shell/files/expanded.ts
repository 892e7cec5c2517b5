// Patterns that a program expands itself, as Git and rimraf do. Their wildcards may match a slash or a leading dot.
import { below, fullPath, tidy } from "../../scopes/path-text.ts";
import { resolveLinks } from "../../scopes/resolve-links.ts";
import type { Miss } from "../../scopes/scope.ts";
import { exact, type Field } from "../field.ts";
import { isPattern } from "../patterns.ts";
import { expandBraces } from "../syntax/braces.ts";
import { type Cwd, type Files, strictestOf, UNKNOWN_FILE } from "./files.ts";
import { judgeContents, judgeTree } from "./folders.ts";
import { contentsOf, pathspecTest, type Sweep } from "./sweep.ts";

const SPECIAL = /[*?[\\(]/;
const OWN: Miss = { why: "holds a pattern that may match one of Remit's own files" };

export function judgeExpanded(field: Field, cwd: Cwd, sweep: Sweep, files: Files): Miss | undefined {
  // To Git, a leading colon is a way to name more.
  if (field.text.startsWith(":")) return UNKNOWN_FILE;
  if (!files.wordsFor(field, cwd).includes(field.text)) return undefined;
  return strictestOf(expandBraces(field.text), (text) => {
    const isNew = text !== field.text || (exact(field) !== undefined && isPattern(text));
    const miss = isNew ? judgeTree({ text, ...(isPattern(text) && { glob: text }) }, cwd, sweep, files) : undefined;
    return miss ?? (SPECIAL.test(text) ? judgeAtAnyDepth(text, cwd, sweep, files) : undefined);
  });
}

function judgeAtAnyDepth(text: string, cwd: Cwd, sweep: Sweep, files: Files): Miss | undefined {
  const cut = text.lastIndexOf("/", text.search(SPECIAL)) + 1;
  const folder = text.slice(0, cut) || ".";
  const miss = text.includes("..", cut) ? UNKNOWN_FILE : files.path(folder, cwd);
  if (miss) return miss;
  const { disk, place, context, steps } = files;
  const start = disk ? resolveLinks(disk, fullPath(folder, cwd ?? "")) : tidy(fullPath(folder, cwd ?? ""));
  const test = pathspecTest(text.slice(cut));
  const matches = (path: string) => below(start, path) !== undefined && test(`/${below(start, path)}`);
  const excepted = judgeContents(folder, cwd, { keeps: matches }, files);
  if (excepted || !sweep.destroys) return excepted;
  // The hosts' settings count wherever they are, and lie in hidden folders.
  const hidden = (disk && contentsOf(start, {}, disk, steps))?.filter(({ path }) => path.includes("/.", start.length));
  const mayBeOwn = [...context.ownFiles, ...(hidden ?? []).map(({ path }) => path)].filter(matches);
  for (const path of mayBeOwn) files.noteIgnoreFile(path);
  return mayBeOwn.some((path) => place?.bounds.check(path, cwd, context)) ? OWN : undefined;
}
