import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type HostName, policyOf, project } from "./events.ts";

const REPOSITORY = { ".git/config": "", "src/a.ts": "", "package.json": "{}" };
const TOOLS = { claude: "Grep", copilot: "grep", cursor: "Grep", gemini: "grep_search" };

/** Whether a search passes with no prompt, in a project with these files. */
function searcher(files: object, policy?: object) {
  const { call, folder } = project(policy, files);
  const reply = (host: string, input = {}) => call(host as HostName, TOOLS[host], { pattern: "KEY", ...input });
  return { folder, call, reply, passes: (host: string, input = {}) => reply(host, input).effect === "pass" };
}

describe("a secret that is not ignored", () => {
  const { reply, passes, folder } = searcher({ ...REPOSITORY, "config/secrets.json": "" });

  test.each(Object.keys(TOOLS))("%s: is named, with a way to narrow the search", (host) => {
    const { effect, text } = reply(host);
    expect(effect).toBe(host === "claude" || host === "copilot" ? "ask" : "deny");
    expect(text).toContain(join(folder, "config/secrets.json"));
    expect(text).toContain("Narrow the search");
  });

  test.each([
    [true, "claude", { path: "src" }],
    [true, "claude", { path: "package.json" }],
    [true, "claude", { glob: "*.{ts,tsx}" }],
    [true, "claude", { glob: "src/**" }],
    [true, "claude", { glob: "*.json !secrets.json" }],
    [true, "claude", { type: "ts" }],
    [false, "claude", { glob: "*.json" }],
    [false, "claude", { glob: "*.ts,*.json" }],
    [false, "claude", { glob: "!secrets.json *.json" }],
    [false, "claude", { glob: "!*.ts" }],
    [false, "claude", { glob: "*.json", type: "ts" }],
    [false, "claude", { type: "json" }],
    [false, "claude", { output_mode: "files_with_matches" }],
    [true, "copilot", { paths: ["src"] }],
    [true, "copilot", { glob: "!secrets.json" }],
    [false, "copilot", { glob: "!a !secrets.json" }],
    [false, "copilot", { include: "*.ts" }],
    [true, "gemini", { dir_path: "src" }],
    [true, "gemini", { include_pattern: "**/*.ts" }],
    [false, "gemini", { path: "src", glob: "*.ts", type: "ts" }],
    [false, "gemini", { include_pattern: "config" }],
    [false, "gemini", { include_pattern: "c*n" }],
    [false, "gemini", { dir_path: "src", include_pattern: "../*.json" }],
  ])("passes: %s, on %s with %j", (expected, host, input) => {
    expect(passes(host, input)).toBe(expected);
  });
});

describe("secrets that are ignored", () => {
  const secrets = { ".env": "", "secrets.json": "", "build/a.pem": "", "src/deep/b.key": "", id_rsa: "" };
  const rules = { ".gitignore": "# Local\r\n.env\r\n/secrets.json\r\n\r\nbuild/\r\n", "src/.gitignore": "*.key" };
  const { passes, call } = searcher({ ...REPOSITORY, ...secrets, ...rules, ".git/info/exclude": "id_*" });

  test.each([
    ...Object.keys(TOOLS).map((host) => [true, host, {}] as const),
    [true, "claude", { path: "src/deep" }],
    [true, "claude", { type: "json" }],
    [true, "claude", { glob: "a.p?m" }],
    [false, "claude", { glob: "*.json" }],
    [false, "claude", { glob: "{build,a.p?m}" }],
    [false, "claude", { path: "build" }],
    [true, "gemini", { include_pattern: "*.json" }],
    [true, "gemini", { pattern: "function\\s+[a-zA-Z_]+\\(.*\\) \\{|(a|b){2,3}" }],
    [false, "gemini", { no_ignore: true }],
    ...["(?:a)", "a{", "[\\w-.]", "--no-exclude-standard"].map((pattern) => [false, "gemini", { pattern }] as const),
  ])("passes: %s, on %s with %j", (expected, host, input) => {
    expect(passes(host, input)).toBe(expected);
  });

  test("Gemini's read_many_files reads them only when told to", () => {
    const read = (more = {}) => call("gemini", "read_many_files", { include: ["src/**"], ...more }).effect;
    expect([read(), read({ file_filtering_options: { respect_git_ignore: false } })]).toEqual(["pass", "deny"]);
  });
});

test.each([
  ["outside a repository", { ".gitignore": ".env", ".env": "" }],
  ["in a repository inside it", { ...REPOSITORY, ".gitignore": ".env", "lib/.git": "gitdir: x", "lib/.env": "" }],
  ["when a deeper file brings it back", { ...REPOSITORY, ".gitignore": ".env", "a/.gitignore": "!.env", "a/.env": "" }],
  ["when .ignore brings it back", { ...REPOSITORY, ".gitignore": ".env", ".ignore": "!.env", ".env": "" }],
  ["when braces bring it back", { ...REPOSITORY, ".gitignore": ".env\n!.{env,x}", ".env": "" }],
  ["in another letter case", { ...REPOSITORY, ".gitignore": ".ENV", ".env": "" }],
  ["after a BOM", { ...REPOSITORY, ".gitignore": "\ufeff.env", ".env": "" }],
  ["after bad UTF-8", { ...REPOSITORY, ".gitignore": Buffer.from("#\xe9\n.env", "latin1"), ".env": "" }],
])("an ignore rule does not count %s", (_, files) => {
  expect(searcher(files).reply("claude").text).toMatch(/"ask".*\/\.env/);
});

test("a filter that matches .git reads it, and links are not followed", () => {
  const { passes, folder } = searcher({ ...REPOSITORY, ".gitignore": ".env", ".env": "", "lib/.git/config": "" });
  symlinkSync("../.env", join(folder, "src/link"));
  expect([passes("claude", { path: "lib", glob: "*" }), passes("claude")]).toEqual([false, true]);
});

test("a filter is held against each file that it finds, however many there are", () => {
  const many = Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`src/f${n}.txt`, ""]));
  const { reply, passes } = searcher({ ...many, "src/z/.ssh/f1.txt": "" });
  expect(reply("claude", { glob: "f1*" }).text.match(/f1\.txt/g)).toHaveLength(1);
  expect(passes("claude", { glob: "f2*" })).toBe(true);
});

test("a search under the host's own name is bound even if it names no folder", () => {
  const scope = { path: { path: { under: ["."], except: ["*.key"] }, optional: true } };
  const { reply, passes } = searcher({ "a.key": "", "src/a.ts": "" }, policyOf({ Grep: { scope } }));
  expect([reply("claude").effect, passes("claude", { path: "src" })]).toEqual(["deny", true]);
});

test("git grep --untracked goes through the folder", () => {
  const { call } = searcher({ ...REPOSITORY, ".env": "" });
  const run = (command: string) => call("claude", "Bash", { command }).effect;
  const lines = ["git grep KEY", "git grep --untracked KEY src", "git grep --untracked KEY"];
  expect(lines.map(run)).toEqual(["pass", "pass", "ask"]);
});
