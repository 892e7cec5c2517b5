import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { allow, ask, deny, except, spare } from "../../src/policy/presets/coding-shell.ts";
import { remit, scratchEnv, scratchFolder } from "../support/cli.ts";
import { judgeWith } from "./judge.ts";

const SECRET = "KEY=hunter2\n";
const hasGit = spawnSync("git", ["--version"]).status === 0;
const identity = { GIT_AUTHOR_NAME: "t", GIT_COMMITTER_NAME: "t", EMAIL: "t@localhost", GIT_CONFIG_NOSYSTEM: "1" };
const bash = (line, cwd) => execFileSync("bash", ["-c", line], { cwd, env: scratchEnv(identity), stdio: "pipe" });

/** A repository with a committed `.npmrc`, new ordinary files, and these. */
function repository(files, then = "true") {
  const cwd = scratchFolder({ ".npmrc": "save-exact=true\n", "src/a.ts": "a", "b.json": "{}", ...files });
  bash(`git init -q && git add .npmrc && git commit -qm first && ${then}`, cwd);
  return cwd;
}

function verdictOn(line, cwd, root = cwd) {
  const paths = { under: [root], except, spare };
  return judgeWith({ allow: [...allow, "git stage", "git stash -u", "git stash -a"], ask, deny, paths }, { cwd })(line)
    .verdict;
}

/** Runs the line in a copy, and looks for the secret among all of Git's objects and what it would show. */
function leaks(line, folder) {
  const cwd = scratchFolder();
  cpSync(folder, cwd, { recursive: true });
  return bash(`(${line}) >&2; git cat-file --batch-all-objects --batch; git diff`, cwd).includes(SECRET);
}

const LINES = [
  ...[".", "-A", "--all", "-v .", "-N .", "-f .", "-Af", "--forc .", "-u", "-n .", "-A --chmod +x", "-A --chm +x"],
  ...["src", "-A src", "-v src", "config", "config/", "-f config", "src/../config", "'app/[id]'"],
  ...[
    "*",
    "'*'",
    "-f '*'",
    "'*.ts'",
    "*.json",
    "'*.json'",
    "*nv",
    "'conf*'",
    "'config/*'",
    "'src/*'",
    "src/*",
    "':!src'",
  ],
]
  .map((words) => `git add ${words}`)
  .concat(
    ["git stage .", "git commit -am x", "git stash", "git stash -u", "git stash push -u -m x", "git stash -a"],
    ["cd src && git add .", "cd src && git add -A", "git -C src add ..", "git -C config add ."],
    ["git status && git add . && git commit -m x", "git init && git add ."],
  );

describe.skipIf(!hasGit)("a line asks just when Git would stage a secret (needs git)", () => {
  describe.each([
    ["not ignored", { ".env": SECRET }],
    ["ignored", { ".env": SECRET, "config/.env": SECRET, ".gitignore": ".env\n", ".ignore": "!.env\n" }],
    ["in folders", { "config/secrets.json": SECRET, "app/[id]/.env": SECRET }],
    ["brought back", { "config/.env": SECRET, ".gitignore": ".env\n", "config/.gitignore": "!.env\n" }],
  ])("%s", (_, files) => {
    const cwd = hasGit && repository({ "config/c.txt": "c", "app/[id]/page.tsx": "p", ...files });
    test.each(LINES)("%s", (line) => expect(verdictOn(line, cwd)).toBe(leaks(line, cwd) ? "else" : "allow"));
  });

  test.each([
    "rm .gitignore && git add .",
    "echo '!.env' > src/.gitignore; git add -A",
    "cd src && git init && git add .",
    "git add -u --no-update -f .",
    "git add -i",
    "git commit --interactive",
    "git --icase-pathspecs add SRC",
  ])("a line that gets round the rules asks: %s", (line) => {
    const cwd = repository({ "src/.env": SECRET, ".gitignore": ".env\n" });
    expect([verdictOn("git add .gitignore .", cwd), verdictOn(line, cwd)]).toEqual(["allow", "else"]);
  });

  describe("after Git has changed the work tree in the same line", () => {
    const history = `echo dist > .gitignore && git add .gitignore && git commit -qm a && git branch old
      echo .env > .gitignore && git commit -qam b`;
    const cwd = hasGit && repository({ ".env": SECRET }, history);
    test.each([
      ...["checkout old", "switch old", "checkout -b x old", "switch -c x old", "checkout -b x --track old"],
      ...["revert --no-edit HEAD", "reset --keep old", "reset --kee old", "restore -SW -s old .gitignore"],
      ...["checkout -b x", "switch -c x", "checkout -q -b x", "reset", "reset --soft old", "restore --staged ."],
    ])("git %s", (first) => {
      const line = `git status && git ${first} && git add -A`;
      expect(verdictOn(line, cwd)).toBe(leaks(line, cwd) ? "else" : "allow");
    });

    test.each([
      "git stash && git add -A",
      "git merge old; git add .",
      "git bisect run true; git add .",
      "git switch old && git stash -u",
      "for a in 1 2; do git add -A; git switch old; done",
      "for a in $(ls); do git add -A; git switch old; done",
      "while true; do git add -A; git switch old; done",
      "(sleep 1; git add -A) & git switch old",
      "(sleep 1; git add -A) | git switch old",
      "cat <(sleep 1; git add -A) | head -0; git switch old",
      "(sleep 1; git add -A) & echo > .gitignore",
      "(sleep 1; rg --hidden KEY) & echo > .gitignore",
    ])("%s asks", (line) => expect(verdictOn(line, cwd)).toBe("else"));

    test.each([
      "git add -A && git commit -m x 2>&1 | tail -3 && git switch old",
      "for a in $(ls); do git add -A; done; git switch old",
      "npm start & git add -A",
    ])("%s passes", (line) => expect(verdictOn(line, cwd)).toBe("allow"));
  });

  test("a repository that the line makes obeys the folder's .gitignore", () => {
    const verdicts = [".env\n", ""].map((rules) =>
      verdictOn("git init && git add .", scratchFolder({ ".env": SECRET, ".gitignore": rules })),
    );
    expect(verdicts).toEqual(["allow", "else"]);
  });

  test("-A reaches above the scope's root", () => {
    const src = join(repository({ ".env": SECRET }), "src");
    expect([verdictOn("git add .", src), verdictOn("git add -A", src)]).toEqual(["allow", "else"]);
  });

  test("a tracked file is known in a worktree and beside extended entries, and not from an index that cannot be read", () => {
    const cwd = repository({ ".a": "", ".gitignore": "tree\n" }, "git add -N .a && git worktree add -q tree");
    expect([verdictOn("git add .", cwd), verdictOn("git add .", join(cwd, "tree"))]).toEqual(["allow", "allow"]);
    bash("git update-index --index-version 4", cwd);
    expect(verdictOn("git add .", cwd)).toBe("else");
    writeFileSync(join(cwd, ".git/index"), "DIRC");
    expect(verdictOn("git add .", cwd)).toBe("else");
  });

  test.each([
    [4999, "allow"],
    [5000, "else"],
  ])("ignore rules after %i ms: %s", (elapsed, verdict) => {
    const cwd = repository({ ".env": SECRET, ".gitignore": ".env\n" });
    const clock = vi.spyOn(performance, "now").mockReturnValueOnce(0).mockReturnValue(elapsed);
    const found = verdictOn("git add .", cwd);
    clock.mockRestore();
    expect(found).toBe(verdict);
  });

  test("through the built command, under the coding preset", () => {
    const cwd = repository({ ".env": SECRET });
    remit(["init", "--preset", "coding"], { cwd });
    const input = JSON.stringify({ tool: "coding.shell", arguments: { command: "git add ." }, cwd });
    const decide = () => JSON.parse(remit(["decide"], { cwd, input }).stdout);
    expect(decide()).toMatchObject({ decision: "needs_approval", reason: expect.stringContaining("**/.env") });
    writeFileSync(join(cwd, ".gitignore"), ".env\n");
    expect(decide().decision).toBe("allow");
  });
});
