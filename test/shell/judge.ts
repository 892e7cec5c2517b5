import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellScope } from "../../src/core/scopes/shell.ts";
import { realDisk } from "../../src/gate/real-disk.ts";
import { scratchFolder } from "../support/cli.ts";

/** Gives `allow`, `else`, or the verdict of the entry that matched, with the miss behind it. */
export function judgeWith(spec, { cwd, ownFiles = [], otherwise = "needs_approval" }) {
  const check = shellScope(spec, cwd ?? "/");
  return (line) => {
    const miss = check(line, { cwd, disk: realDisk, ownFiles }, otherwise);
    return { ...miss, verdict: miss ? (miss.verdict ?? "else") : "allow" };
  };
}

/** The lines of a text. In it, `⏎` is a line break, `§` a dollar sign and `´` a backquote. */
export function linesIn(strings) {
  const all = strings.raw[0].split("\n").map((line) => line.trim());
  return all.filter(Boolean).map((line) => line.replaceAll("⏎", "\n").replaceAll("§", "$").replaceAll("´", "`"));
}

/** One test for each line of a text. */
export function lines(judge, verdict) {
  return (strings) =>
    test.each(linesIn(strings))(`${verdict}: %j`, (line) => {
      const found = judge(line);
      expect(found.verdict, found.why).toBe(verdict);
    });
}

/** A scratch folder with these empty files, and these links to their targets. */
export function folderWith(files, links = {}) {
  const root = scratchFolder(Object.fromEntries(files.map((file) => [file, ""])));
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  return root;
}
