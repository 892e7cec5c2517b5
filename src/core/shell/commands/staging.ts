// What Git stages, it can print. So a command may not stage an excepted file that Git does not have yet.
import { repositoryOf } from "../../disk.ts";
import { below, fullPath } from "../../scopes/path-text.ts";
import { resolveLinks } from "../../scopes/resolve-links.ts";
import type { Miss } from "../../scopes/scope.ts";
import { type Cwd, type Files, strictestOf, UNKNOWN_FILE } from "../files/files.ts";
import { judgeContents } from "../files/folders.ts";
import { pathspecTest } from "../files/sweep.ts";
import type { Call } from "./call.ts";

const STAGES = "may stage a file that Git does not ignore, and that";
const STAGES_LATER = "follows a command that may change what Git ignores, and so may stage a file that";

/** Must come before the command's own words are judged, since `git add .gitignore` does not change that file. */
export function judgeStaging(call: Call, cwd: Cwd, files: Files): Miss | undefined {
  const { stages, forced } = call.program;
  const { disk } = files;
  if (stages === "afresh") files.madeRepository = true;
  if ((stages !== "operands" && stages !== "all") || !files.place) return undefined;
  if (cwd === undefined) return UNKNOWN_FILE;
  const real = (path: string) => (disk ? resolveLinks(disk, fullPath(path, cwd)) : fullPath(path, cwd));
  const here = real(".");
  const repository = disk && repositoryOf(here, disk);
  const top = repository ?? here;
  const git = files.git();
  const rulesMayDiffer = files.namedIgnoreFile || files.rewritten;
  const readsRules = !forced && !rulesMayDiffer;
  const does = rulesMayDiffer ? STAGES_LATER : STAGES;
  const isIgnored = (path: string, isFolder: boolean) =>
    readsRules && git?.ignores(path, isFolder, files.madeRepository ? here : top);

  function judgeUnder(folder: string, matches = (_path: string) => true): Miss | undefined {
    const enters = (path: string) => !path.endsWith("/.git") && !isIgnored(path, true);
    const keeps = (path: string) => matches(path) && !isIgnored(path, false) && !git?.tracks(path);
    return judgeContents(folder, cwd, { enters, keeps }, files, does);
  }

  /** Git takes a word both as a name and as a pattern. */
  function judgePathspec(text: string): Miss | undefined {
    if (text.startsWith(":")) return judgeUnder(top);
    const wildcard = text.search(/[*?[\\]/);
    const named = judgeUnder(real(text));
    if (wildcard < 0 || named) return named;
    const cut = text.lastIndexOf("/", wildcard) + 1;
    const start = real(text.slice(0, cut) || ".");
    const pattern = text.slice(cut);
    if (pattern.includes("..")) return judgeUnder(top);
    const matches = pathspecTest(pattern);
    return judgeUnder(start, (path) => matches(`/${below(start, path)}`));
  }

  const operands = call.operands.slice(call.subcommands);
  if (stages === "all" || operands.every(({ doubtful }) => doubtful)) return judgeUnder(top);
  return strictestOf(
    operands,
    ({ field }) => files.maybe(field, cwd) ?? strictestOf(files.wordsFor(field, cwd), judgePathspec),
  );
}
