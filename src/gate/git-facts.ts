import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Disk, type GitFacts, repositoryOf } from "../core/disk.ts";
import { ignoredOn, RIPGREP_IGNORE_FILES, rulingsOn } from "./ignored.ts";
import { startWalk } from "./walk-limit.ts";

const LARGEST_FILE = 2 ** 26;
const HEADER_BYTES = 12;
/** An entry's times, ids, mode, size and SHA-1 stand before its flags. */
const FLAGS_AT = 60;

/** Reads Git's files, and never runs it. In any doubt, a file is neither ignored nor tracked. */
export function gitFactsOn(disk: Disk): GitFacts {
  const isLate = startWalk();
  const ignoredFrom = remembered((top) => ignoredOn(disk, { top }));
  const trackedIn = remembered((top) => orElse(new Set<string>(), () => namesInIndex(top)));
  const rulingOf = rulingsOn(disk, { hostsOwn: RIPGREP_IGNORE_FILES });
  return {
    searchRuling: (path, isFolder) => (isLate() ? "shown" : orElse("shown", () => rulingOf(path, isFolder))),
    ignores: (path, isFolder, top) => !isLate() && orElse(false, () => ignoredFrom(top)(path, isFolder)),
    tracks(path) {
      const top = repositoryOf(dirname(path), disk);
      return top !== undefined && trackedIn(top).has(path.slice(top.length + 1));
    },
  };
}

/** Reads versions 2 and 3 of the index, with SHA-1. It stops at the first entry that is laid out in another way. */
function namesInIndex(top: string): Set<string> {
  // In a worktree or a submodule, `.git` is a file that names the real folder.
  const git = `${top}/.git`;
  const folder = statSync(git).isFile() ? resolve(top, `${bytesOf(git)}`.replace(/^gitdir: /, "").trimEnd()) : git;
  const index = bytesOf(`${folder}/index`);
  const names = new Set<string>();
  let left = index.readUInt32BE(4) < 4 ? index.readUInt32BE(8) : 0;
  for (let at = HEADER_BYTES; left-- > 0; ) {
    const flags = index.readUInt16BE(at + FLAGS_AT);
    const start = at + FLAGS_AT + (flags & 0x4000 ? 4 : 2);
    const end = start + (flags & 0xfff);
    if (index.indexOf(0, start) !== end) break;
    names.add(index.toString("utf8", start, end));
    at += (end - at + 8) & ~7;
  }
  return names;
}

function bytesOf(file: string): Buffer {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > LARGEST_FILE) throw new Error("not a plain file of a readable size");
  return readFileSync(file);
}

function remembered<Value>(make: (key: string) => Value): (key: string) => Value {
  const made = new Map<string, Value>();
  return (key) => made.get(key) ?? (made.set(key, make(key)).get(key) as Value);
}

function orElse<Value>(fallback: Value, work: () => Value): Value {
  try {
    return work();
  } catch {
    return fallback;
  }
}
