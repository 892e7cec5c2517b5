import type { Disk } from "../../disk.ts";
import { exact, type Field } from "../field.ts";
import { LIMITS } from "../limits.ts";
import { matcher, trim } from "../patterns.ts";

/** How a program goes through a folder. */
export interface Sweep {
  /** It removes or replaces what it finds. */
  readonly destroys?: boolean;
  readonly follows?: boolean | undefined;
  readonly skipsHidden?: boolean | undefined;
  readonly includes?: readonly Field[];
  readonly excludes?: readonly Field[];
}

export interface Found {
  readonly path: string;
  readonly isLink: boolean;
}

/** Installed packages are large, and their sample keys are no secrets. */
const PACKAGES = /(^|\/)(node_modules|site-packages)(\/|$)/;

/** What a sweep meets under a folder, nearest first, as far as the limit. Undefined if some cannot be read. */
export function contentsOf(top: string, sweep: Sweep, disk: Disk): Found[] | undefined {
  try {
    return [...walk(top, sweep, disk)];
  } catch {
    return undefined;
  }
}

function* walk(top: string, sweep: Sweep, disk: Disk): Generator<Found> {
  const keeps = filterOf(sweep);
  const folders = [top];
  let looked = 0;
  for (const folder of folders) {
    if (PACKAGES.test(folder.slice(top.lastIndexOf("/")))) continue;
    for (const name of disk.list(folder)) {
      if ((sweep.skipsHidden && name.startsWith(".")) || (name === ".git" && !sweep.destroys)) continue;
      if (++looked > LIMITS.tree) return;
      const path = `${folder}/${name}`;
      const kind = disk.inspect(path)?.kind;
      if (kind === "folder") folders.push(path);
      if (kind === "folder" ? sweep.destroys : keeps(name)) yield { path, isLink: kind === "link" };
    }
  }
}

/** Programs weigh includes against excludes in their own ways, so only plain patterns of one kind narrow a sweep. */
function filterOf({ includes = [], excludes = [] }: Sweep): (name: string) => boolean {
  const patterns = [...includes, ...excludes].map((field) => (field.many ? "" : (exact(field) ?? field.text)));
  if (patterns.length === 0 || !patterns.every((pattern) => /^[\w*?.-]+$/.test(pattern))) return () => true;
  if (includes.length === 0) return (name) => !patterns.some((pattern) => trim(name, pattern, "##") === "");
  const tests = patterns.map(matcher);
  return (name) => excludes.length > 0 || tests.some((matches) => matches(name));
}
