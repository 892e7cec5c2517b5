// Ripgrep passes over hidden names and what Git ignores, unless a `!` line in an ignore file brings one back.
import type { Files } from "./files.ts";
import type { Sweep } from "./sweep.ts";

/** Narrows a sweep of the folder `top` by what it is sure to pass over. */
export function withoutSkipped(sweep: Sweep, top: string, files: Files): Sweep {
  const { skipsHidden } = sweep;
  const skipsIgnored = sweep.skipsIgnored && !files.rewritten;
  if (!(skipsHidden || skipsIgnored) || files.namedIgnoreFile || files.madeRepository) return sweep;

  function isSkipped(path: string, isFolder: boolean): boolean {
    const ruling = files.git()?.searchRuling(path, isFolder);
    if (skipsIgnored && ruling === "hidden") return true;
    return skipsHidden === true && ruling !== "shown" && path.startsWith("/.", path.lastIndexOf("/"));
  }

  // Projects bring back a hidden file in order to commit it, and Git prints such a file anyway.
  const isCommitted = (file: string) => skipsHidden && file.includes("/.", top.length) && files.git()?.tracks(file);
  return {
    ...sweep,
    enters: (folder) => !folder.endsWith("/.git") && !isSkipped(folder, true),
    keeps: (file) => !isSkipped(file, false) && !isCommitted(file),
  };
}
