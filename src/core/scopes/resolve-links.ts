import type { Disk } from "../disk.ts";
import { fullPath, isAbsolute, isWindowsPath, pathOf, segmentsOf } from "./path-text.ts";

/** Linux gives up after as many. */
const MOST_LINKS = 40;

/** `/proc/self/cwd` and its like lead elsewhere for the tool than for Remit. */
const PER_PROCESS_LINK = /^\/proc\/\d+\//;

/**
 * Where the kernel would arrive: each link is followed before the `..` after it. What does not exist is kept as
 * written, so a dangling link gives the file that a write would create. Throws on a loop, or if the disk does.
 */
export function resolveLinks(disk: Disk, absolutePath: string): string {
  const ahead = segmentsOf(fullPath(absolutePath, "")).reverse();
  let reached = ahead.splice(-1);
  let missingAt = Number.POSITIVE_INFINITY;
  let links = 0;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "..") {
      if (reached.length > 1) reached.pop();
      continue;
    }
    reached.push(name);
    if (reached.length > missingAt) continue;
    const path = pathOf(reached);
    const entry = disk.inspect(path);
    missingAt = entry ? Number.POSITIVE_INFINITY : reached.length;
    if (entry?.kind !== "link") continue;
    if (++links > MOST_LINKS) throw new Error("too many levels of symbolic links");
    if (PER_PROCESS_LINK.test(path)) throw new Error("a link that differs for each process");
    ahead.push(...segmentsOf(linkTarget(entry.target, pathOf(reached.slice(0, -1)))).reverse());
    reached = ahead.splice(-1);
  }
  return pathOf(reached);
}

function linkTarget(target: string, folder: string): string {
  if (!isWindowsPath(folder)) return target.startsWith("/") ? target : `${folder}/${target}`;
  if (/^[\\/]/.test(target) || (target.includes(":") && !isAbsolute(target))) {
    throw new Error("a link to a share, a device or a stream");
  }
  return fullPath(target, folder);
}

/** A configured path as written and as resolved. One that Remit may not look into is known by its name alone. */
export function spellingsOf(disk: Disk, path: string): string[] {
  try {
    const resolved = resolveLinks(disk, path);
    return resolved === path ? [path] : [path, resolved];
  } catch {
    return [path];
  }
}
