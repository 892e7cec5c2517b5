// Which files a host's own search tool would read. Every doubt is settled as "it would".
import { basename } from "node:path";
import type { Disk } from "../../core/disk.ts";
import { below, fullPath, tidy } from "../../core/scopes/path-text.ts";
import { resolveLinks } from "../../core/scopes/resolve-links.ts";
import { contentsOf, filterOf, pathspecTest, type Sweep, suspectsAmong } from "../../core/shell/files/sweep.ts";
import { Steps } from "../../core/shell/limits.ts";
import { matcher } from "../../core/shell/patterns.ts";
import { expandBraces } from "../../core/shell/syntax/braces.ts";
import { ignoredOn, RIPGREP_IGNORE_FILES } from "../../gate/ignored.ts";
import { startWalk } from "../../gate/walk-limit.ts";
import type { Search } from "./host.ts";

const IGNORE_FILES = [...RIPGREP_IGNORE_FILES, ".geminiignore", ".cursorignore"];

/** The extensions of ripgrep's common types. Any other type narrows nothing. */
const TYPES = new Map(
  Object.entries({
    c: "[chH],[chH].in,cats",
    cpp: "[ChH],[ChH].in,[ch]pp,[ch]xx,cc,hh,inl,??.in,???.in",
    cs: "cs",
    css: "css,scss",
    go: "go",
    html: "ejs,htm,html",
    java: "java,jsp,jspx,properties",
    js: "cjs,js,jsx,mjs,vue",
    kotlin: "kt,kts",
    md: "markdown,md*,mkd,mkdn",
    php: "php*,pht,phtml",
    py: "py,pyi",
    rust: "rs",
    swift: "swift",
    ts: "cts,mts,ts,tsx",
  }),
);

interface Ground {
  readonly disk: Disk;
  readonly cwd: string;
  readonly project: string;
  readonly isSuspect: (name: string) => boolean;
}

type PathTest = (path: string) => boolean;

/** The files with a suspect name that a search would read. Undefined if not all of it can be seen in time. */
export function suspectsSearched(search: Search, ground: Ground): string[] | undefined {
  const { disk, cwd, isSuspect } = ground;
  const isLate = startWalk();
  const isIgnored = search.readsIgnored ? () => false : ignoredOn(disk, { hostsOwn: IGNORE_FILES });
  const { keeps, lifts } = filtersOf(search, ground);
  const meets = (path: string, isFolder: boolean) =>
    lifts(path) || (basename(path) !== ".git" && !isIgnored(path, isFolder));
  const sweep: Sweep = { follows: search.follows, enters: (folder) => !isLate() && meets(folder, true) };
  const steps = new Steps();
  const suspects: string[] = [];
  for (const top of new Set(search.folders.map((folder) => resolveLinks(disk, fullPath(folder, cwd))))) {
    const contents = contentsOf(top, sweep, disk, steps);
    if (contents === undefined) return undefined;
    const paths = suspectsAmong(contents, top, sweep, isSuspect);
    for (const path of paths) if (!isLate() && keeps(path) && meets(path, false)) suspects.push(path);
  }
  return isLate() ? undefined : suspects;
}

/** `keeps`: the filter lets this file through. `lifts`: it names this file or folder, even if that is ignored. */
function filtersOf({ globs, type = "", engine }: Search, ground: Ground): { keeps: PathTest; lifts: PathTest } {
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  if (engine === "other") {
    const tests = wanted.flatMap(expandBraces).map(pathspecTest);
    const isNarrow = wanted.length > 0 && wanted.length === globs.length;
    return { keeps: (path) => !isNarrow || tests.some((test) => test(path)), lifts: () => false };
  }
  // The last glob that matches decides, and any that is not negated overrides the type.
  const excludes = globs.slice(globs.findLastIndex((glob) => !glob.startsWith("!")) + 1);
  const isLeftIn = filterOf({ excludes: excludes.map((glob) => ({ text: glob.slice(1) })) });
  const typed = (TYPES.get(type) ?? "").split(",").map((ending) => (ending ? `*.${ending}` : "*"));
  const tests = (wanted.length > 0 ? wanted : typed).flatMap(expandBraces).map((glob) => byName(glob, ground));
  const matches: PathTest = (path) => tests.some((test) => test(path));
  return {
    keeps: (path) => matches(path) && isLeftIn(basename(path)),
    lifts: (path) => wanted.length > 0 && matches(path),
  };
}

/** Hosts start a glob at different folders, so its plain folders need only stand somewhere in the project's part. */
function byName(glob: string, { cwd, project }: Ground): PathTest {
  const names = glob.split("/").filter((name) => name !== "" && name !== ".");
  const matches = matcher(names.pop() ?? "*");
  const folders = names.filter((name) => /^\w[\w.-]*$/.test(name));
  const startsInside = !glob.startsWith("/") && below(project, tidy(cwd)) !== undefined;
  return (path) => {
    const inside = ((startsInside ? below(project, path) : undefined) ?? path).toLowerCase();
    return folders.every((name) => inside.includes(name.toLowerCase())) && matches(basename(path));
  };
}
