import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import type { Disk } from "../core/disk.ts";
import { codeOf } from "../core/text.ts";
import { gitFactsOn } from "./git-facts.ts";

/** This machine's files. Only "there is nothing" is an answer; any other failure is thrown, and denies. */
export const realDisk: Disk = {
  inspect(path) {
    const stats = unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) return { kind: "link", target: wholeName(readlinkSync(path)) };
    return { kind: stats.isDirectory() ? "folder" : "file" };
  },
  list: (folder) =>
    (unlessAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? []).map((entry) => ({
      name: wholeName(entry.name),
      kind: entry.isSymbolicLink() ? "link" : entry.isDirectory() ? "folder" : "file",
    })),
  git: () => gitFactsOn(realDisk),
};

function unlessAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Bytes that are not UTF-8 come back as U+FFFD, and so name another file than the one that the kernel would open. */
function wholeName(name: string): string {
  if (name.includes("\ufffd")) throw new Error("a file name is not valid UTF-8");
  return name;
}
