// Ripgrep passes over hidden names and what Git ignores, unless a `!` line in an ignore file brings one back.
import type { Files } from "./files.ts";
import type { Sweep } from "./sweep.ts";

/** Reading the ignore files takes longer than listing this many folders, so a small search does without them. */
const FEW_FOLDERS = 100;

const isHidden = (path: string) => path.startsWith("/.", path.lastIndexOf("/"));

/** Narrows a sweep of the folder `top` by what it is sure to pass over. */
export function withoutSkipped(sweep: Sweep, top: string, files: Files): Sweep {
  const { skipsHidden } = sweep;
  const skipsIgnored = sweep.skipsIgnored && !files.rewritten;
  if (!(skipsHidden || skipsIgnored) || files.namedIgnoreFile || files.madeRepository) return sweep;

  function isSkipped(path: string, isFolder: boolean): boolean {
    const ruling = files.git()?.searchRuling(path, isFolder);
    if (skipsIgnored && ruling === "hidden") return true;
    return skipsHidden === true && ruling !== "shown" && isHidden(path);
  }

  /** Whether the search stops at a path, or at a folder on the way to it. */
  function isUnreached(path: string, isFolder: boolean): boolean {
    if (path.length <= top.length) return false;
    return isUnreached(path.slice(0, path.lastIndexOf("/")), true) || isSkipped(path, isFolder);
  }

  let folders = 0;
  const isWorthAsking = (folder: string) => ++folders > FEW_FOLDERS || isHidden(folder);
  // Projects bring back a hidden file in order to commit it, and Git prints such a file anyway.
  const isCommitted = (file: string) => skipsHidden && file.includes("/.", top.length) && files.git()?.tracks(file);
  return {
    ...sweep,
    enters: (folder) => !folder.endsWith("/.git") && !(isWorthAsking(folder) && isUnreached(folder, true)),
    keeps: (file) => !isUnreached(file, false) && !isCommitted(file),
  };
}
