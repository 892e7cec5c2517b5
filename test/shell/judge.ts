import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { shellScope } from "../../src/core/scopes/shell.ts";
import { realDisk } from "../../src/gate/real-disk.ts";

/** Gives `allow`, `else`, or the verdict of the entry that matched, with the miss behind it. */
export function judgeWith(spec, { cwd, ownFiles = [], otherwise = "needs_approval" }) {
  const check = shellScope(spec, cwd ?? "/");
  return (line) => {
    const miss = check(line, { cwd, disk: realDisk, ownFiles }, otherwise);
    return { ...miss, verdict: miss ? (miss.verdict ?? "else") : "allow" };
  };
}

/** One test for each line of a text. In it, `⏎` is a line break, and `§` a dollar sign or `´` a backquote. */
export function lines(judge, verdict) {
  return (strings) => {
    const all = strings.raw[0].split("\n").map((line) => line.trim());
    const decoded = all
      .filter(Boolean)
      .map((line) => line.replaceAll("⏎", "\n").replaceAll("§", "$").replaceAll("´", "`"));
    test.each(decoded)(`${verdict}: %j`, (line) => {
      const found = judge(line);
      expect(found.verdict, found.why).toBe(verdict);
    });
  };
}

/** A scratch folder with these files. A value is the target of a link. */
export function folderWith(files, links = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "remit-shell-")));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), "");
  }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  return root;
}
