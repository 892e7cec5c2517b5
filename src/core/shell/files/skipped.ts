// Ripgrep passes over hidden names and what Git ignores, unless a `!` line in an ignore file brings one back.
import { type Disk, repositoryOf } from "../../disk.ts";
import type { Files } from "./files.ts";
import type { Sweep } from "./sweep.ts";

const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/"));

/** Narrows a sweep of the folder `top` by what it is sure to pass over. */
export function withoutSkipped(sweep: Sweep, top: string, disk: Disk, files: Files): Sweep {
  const { skipsHidden } = sweep;
  const skipsIgnored = sweep.skipsIgnored && !files.rewritten;
  if (!(skipsHidden || skipsIgnored) || files.namedIgnoreFile) return sweep;
  const repositoryAbove = (path: string) => repositoryOf(parentOf(path), disk);
  const repository = repositoryOf(top, disk);
  const isAbove = (path: string, name: string): boolean =>
    path.includes("/") && (disk.inspect(`${parentOf(path)}/${name}`) !== undefined || isAbove(parentOf(path), name));

  function isSkipped(path: string, isFolder: boolean): boolean {
    // Git prints a tracked file anyway.
    if (skipsHidden && !isFolder && path.includes("/.", top.length) && files.git()?.tracks(path)) return true;
    const isHidden = skipsHidden && path.startsWith("/.", path.lastIndexOf("/"));
    const root = files.madeRepository ? undefined : repository;
    const isIgnored = () => root !== undefined && files.git()?.ignores(path, isFolder, root) === true;
    const hasGitRules = () => isAbove(path, ".gitignore") && (files.madeRepository || repositoryAbove(path));
    const byGit = isHidden ? !hasGitRules() || isIgnored() : skipsIgnored && isIgnored();
    return byGit === true && !isAbove(path, ".ignore") && !isAbove(path, ".rgignore");
  }

  return {
    ...sweep,
    enters: (folder) => !folder.endsWith("/.git") && !isSkipped(folder, true),
    keeps: (file) => !isSkipped(file, false),
  };
}
