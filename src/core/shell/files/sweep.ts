import type { Disk } from "../../disk.ts";
import { tidy } from "../../scopes/path-text.ts";
import { exact, type Field } from "../field.ts";
import type { Steps } from "../limits.ts";
import { matcher, trim } from "../patterns.ts";

/** How a program goes through a folder. */
export interface Sweep {
  /** It removes or replaces what it finds. */
  readonly destroys?: boolean;
  readonly follows?: boolean | undefined;
  /** The folders that it has been through, which links may lead back to. */
  readonly entered?: Set<string>;
  readonly skipsHidden?: boolean | undefined;
  readonly skipsIgnored?: boolean | undefined;
  /** Whether it goes into a folder. By default it goes into all but `.git`. */
  readonly enters?: (folder: string) => boolean;
  /** Whether it takes a file, by its full path. */
  readonly keeps?: (file: string) => boolean;
  readonly includes?: readonly Field[];
  readonly excludes?: readonly Field[];
}

export interface Found {
  readonly path: string;
  readonly isLink: boolean;
}

/** Installed packages are large, and their sample keys are no secrets. */
const PACKAGES = /(^|\/)(node_modules|site-packages)(\/|$)/;

/** All that a sweep meets under a folder, before its filter. Undefined if that is too much, or some cannot be read. */
export function contentsOf(top: string, sweep: Sweep, disk: Disk, steps: Steps): Found[] | undefined {
  try {
    return walk(top, sweep, disk, steps);
  } catch {
    return undefined;
  }
}

function walk(top: string, sweep: Sweep, disk: Disk, steps: Steps): Found[] | undefined {
  const found: Found[] = [];
  const folders = [top];
  for (const folder of folders) {
    if (PACKAGES.test(folder.slice(top.lastIndexOf("/")))) continue;
    const entries = disk.list(folder);
    if (!steps.mayLookAt(entries.length)) return undefined;
    for (const { name, kind } of entries) {
      const path = `${folder}/${name}`;
      const enters = (kind === "folder" ? sweep.enters?.(path) : undefined) ?? (name !== ".git" || sweep.destroys);
      if (!enters) continue;
      if (kind === "folder") folders.push(path);
      if (kind !== "folder" || sweep.destroys) found.push({ path, isLink: kind === "link" });
    }
  }
  return found;
}

/** Nearly all of a large folder is cleared by name alone. Gives the paths that are not. */
export function suspectsAmong(
  contents: readonly Found[],
  top: string,
  { follows }: Sweep,
  isSuspect: (name: string) => boolean,
): string[] {
  // A folder's name comes up again for each file below it.
  const judged = new Map<string, boolean>();
  const judge = (name: string) => judged.get(name) ?? judged.set(name, isSuspect(name)).get(name);
  const suspects = contents.filter(({ path, isLink }) =>
    isLink ? follows : path.slice(top.length).split("/").some(judge),
  );
  return suspects.map(({ path }) => path);
}

/** Programs weigh includes against excludes in their own ways, so only plain patterns of one kind narrow a sweep. */
export function filterOf({ includes = [], excludes = [] }: Sweep): (name: string) => boolean {
  const patterns = [...includes, ...excludes].map((field) => (field.many ? "" : (exact(field) ?? field.text)));
  if (patterns.length === 0 || !patterns.every((pattern) => /^[\w*?.-]+$/.test(pattern))) return () => true;
  if (includes.length === 0) return (name) => !patterns.some((pattern) => trim(name, pattern, "##") === "");
  const tests = patterns.map(matcher);
  return (name) => excludes.length > 0 || tests.some((matches) => matches(name));
}

/** As in Git, where `*` matches a slash, a folder stands for all that it holds, and a leading colon changes the rules. */
export function pathspecTest(glob: string): (path: string) => boolean {
  const tail = tidy(`/${glob}`).replaceAll("/**", "*");
  if (glob.startsWith(":") || /[\\(]/.test(glob) || tail === "/") return () => true;
  const tests = [tail, `${tail}/*`].map((each) => matcher(`*${each}`));
  return (path) => tests.some((test) => test(path));
}
