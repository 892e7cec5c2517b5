import type { Disk } from "../../disk.ts";
import { fullPath } from "../../scopes/path-text.ts";
import { unprotect } from "../field.ts";
import { limit, type Steps } from "../limits.ts";
import { isPattern, matcher, reachesHidden, witness } from "../patterns.ts";

/** The paths that come of replacing each wildcard segment of a glob with the names that `namesIn` gives. */
function expand(
  glob: string,
  namesIn: (folder: string, segment: string, isLast: boolean) => readonly string[],
): string[] {
  let paths = [""];
  glob.split("/").forEach((segment, at, all) => {
    let count = 0;
    paths = paths.flatMap((path) => {
      const folder = at === 0 ? "" : `${path}/`;
      const names = isPattern(segment) ? namesIn(folder, segment, at === all.length - 1) : [unprotect(segment)];
      count += names.length;
      limit(count, "words");
      return names.map((name) => folder + name);
    });
  });
  return paths;
}

/** Before version 5.2, Bash finds `..` for `.*`. */
const parentFor = (segment: string) => (reachesHidden(segment) && matcher(segment)("..") ? [".."] : []);

/** All that a glob matches on the disk, and perhaps a little more. */
export function onDisk(glob: string, cwd: string, disk: Disk, steps: Steps): string[] {
  return expand(glob, (folder, segment, isLast) => {
    const names = disk.list(fullPath(folder || ".", cwd)).map(({ name }) => name);
    steps.spend(1 + (names.length * segment.length) / 200);
    const matches = matcher(segment);
    const found = names
      .filter((name) => (reachesHidden(segment) || !name.startsWith(".")) && matches(name))
      .filter((name) => isLast || disk.inspect(fullPath(folder + name, cwd))?.kind !== "file");
    // A pattern that matches nothing is passed on as it stands.
    return [...new Set([...found, ...names.filter((name) => name === unprotect(segment)), ...parentFor(segment)])];
  });
}

/** Paths that a glob could match on a disk that holds names like those in `wanted`, and one harmless path. */
export function imagined(glob: string, wanted: (segment: string) => readonly string[], steps: Steps): string[] {
  return expand(glob, (_, segment, isLast) => {
    // No folder is imagined with a file's extension.
    const others = wanted(segment).filter((other) => isLast || !/^\??\*\.\w+$/.test(other));
    steps.spend(((1 + others.length) * segment.length) / 50);
    const names = ["*", ...others].flatMap((other) => witness(segment, other) ?? []);
    return [...new Set([...names.map((name) => name || "x"), ...parentFor(segment)])];
  });
}
