import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { HOSTS as KNOWN } from "../../src/surfaces/hooks/hosts/all.ts";
import { withHooks, withoutHooks } from "../../src/surfaces/hooks/install.ts";
import { remit, scratchEnv, scratchFolder } from "../support/cli.ts";
import { before, effectOf, HOSTS, policyOf, SHELL } from "./events.ts";

const policy = policyOf({ "coding.shell": { scope: { command: { shell: { allow: ["echo"] } } } } });
const textOf = (...path: string[]) => readFileSync(join(...path), "utf8");

function firstHook(text: string) {
  const [[entry]] = Object.values(JSON.parse(text).hooks) as [[{ hooks?: [never] }]];
  return (entry.hooks?.[0] ?? entry) as Record<string, string>;
}

test.each(HOSTS)("%s: the installed command gates from any folder, and uninstalling leaves nothing", (host) => {
  const odd = `it's $HOME "a" \`b\` ;c`;
  const cwd = join(scratchFolder({ [`${odd}/policy.json`]: policy }), odd);
  const file = join(cwd, KNOWN[host].settings.projectFile);
  const dry = remit(["hook", "install", host, "--dry-run"], { cwd });
  expect(existsSync(file)).toBe(false);
  remit(["hook", "install", host], { cwd });
  expect(remit(["hook", "install", host], { cwd }).stdout).toContain("Nothing to change");
  expect(textOf(file)).toBe(dry.stdout);

  const hook = firstHook(dry.stdout);
  const switches = { claude: { onFailure: "block" }, codex: { onFailure: "block" }, cursor: { failClosed: true } };
  expect(hook).toMatchObject(switches[host] ?? {});
  const line = hook.command ?? hook.bash;
  expect(line).not.toMatch(/\$\w/);
  const run = (shellLine: string, command: string) => {
    const input = JSON.stringify(before(host, SHELL[host], { command }, cwd));
    const env = { HOME: scratchFolder(), XDG_STATE_HOME: join(cwd, "unused") };
    return effectOf(host, spawnSync("/bin/sh", ["-c", shellLine], { input, cwd: "/", env, encoding: "utf8" }));
  };
  expect([run(line, "echo hi"), run(line, "rm x"), run(`/gone${line}`, "echo hi")]).toEqual(["pass", "deny", "block"]);

  remit(["hook", "uninstall", host], { cwd });
  expect(existsSync(file)).toBe(false);
});

const theirs = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint" }] }';

test.each([
  ["one line", '{"model":"x"}'],
  ["tabs and CRLF", '{\r\n\t"model": "x"\r\n}\r\n'],
  ["comments", '// mine\n{\n    "model": "x" // the best\n    /* more */\n}\n'],
  ["only a comment", "{\n  // nothing yet\n}\n"],
  ["a trailing comma", '{\n  "env": { "A": "1" },\n}\n'],
  ["other hooks", `{\n  "hooks": {\n    "PreToolUse": [\n      ${theirs} // lints\n    ],\n    "Stop": []\n  }\n}\n`],
  ["a comment before the close", '{ "model": "x" // last\n}'],
])("settings with %s are kept, and come back as they were", (_, text) => {
  const installed = withHooks(text, "f", KNOWN.claude, ["remit"]);
  const errors = [];
  const { hooks, ...rest } = parse(installed, errors, { allowTrailingComma: true });
  expect([errors, rest]).toEqual([[], { ...parse(text), hooks: undefined }]);
  expect(hooks.PreToolUse.at(-1).hooks[0].command).toMatch(/^remit \|\|/);
  expect(withHooks(withHooks(text, "f", KNOWN.claude, ["old"]), "f", KNOWN.claude, ["remit"])).toBe(installed);
  expect(withoutHooks(installed, "f")).toBe(text);
});

test("a hook that the user put beside Remit's stays", () => {
  const settings = JSON.parse(withHooks("{}", "f", KNOWN.claude, ["remit"]));
  settings.hooks.PreToolUse[0].hooks.push({ command: "mine" });
  const left = JSON.parse(withoutHooks(JSON.stringify(settings), "f"));
  expect(left).toEqual({ hooks: { PreToolUse: [{ matcher: "*", hooks: [{ command: "mine" }] }] } });
});

test.each([
  ["[OURS,OURS,1,OURS,2,OURS,OURS]", "[1,2]"],
  ["[1, OURS, OURS,]", "[1,]"],
  ['[{"hooks": [OURS, OURS]}, {"hooks": [OURS, 1, OURS]}]', '[ {"hooks": [ 1]}]'],
  ["[ // a\n OURS,\n OURS]", "[ // a\n ]"],
  ["[1 /* a */, OURS /* b */, // c\n OURS\n]", "[1 /* a */ /* b */ // c\n]"],
])("copies of Remit's hook go from %j", (list, left) => {
  const settings = (hooks) => `{"hooks": {"PreToolUse": ${hooks}}}`;
  const ours = JSON.stringify(firstHook(withHooks("{}", "f", KNOWN.claude, ["remit"])));
  expect(withoutHooks(settings(list.replaceAll("OURS", ours)), "f")).toBe(settings(left));
});

test("20,000 copies of Remit's hook, in one list or in as many, become one", () => {
  const once = withHooks("{}", "f", KNOWN.claude, ["remit"]);
  const copies = Array(20_000).fill(JSON.parse(once).hooks.PreToolUse[0]);
  for (const hooks of [{ PreToolUse: copies }, { ...copies.map((copy) => [copy]) }]) {
    expect(withHooks(JSON.stringify({ hooks }), "f", KNOWN.claude, ["remit"])).toBe(once);
  }
});

test.each(['{"model": ', "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}', '{"a":1,"a":2}'])(
  "settings that read %s are left alone",
  (text) => {
    const cwd = scratchFolder({ "policy.json": policy, ".claude/settings.json": text });
    const reply = remit(["hook", "install", "claude"], { cwd });
    expect(reply).toMatchObject({ status: 2, stderr: expect.stringContaining("settings.json") });
    expect(textOf(cwd, ".claude/settings.json")).toBe(text);
  },
);

test("--user writes through a link in HOME, and keeps a byte order mark", () => {
  const HOME = scratchFolder({ "policy.json": policy, "dotfiles/claude.json": '\ufeff{"model":"x"}' });
  mkdirSync(join(HOME, ".claude"));
  symlinkSync("../dotfiles/claude.json", join(HOME, ".claude/settings.json"));
  remit(["hook", "install", "claude", "--user", "--skip-prompts"], { cwd: HOME, env: { HOME, CLAUDE_CONFIG_DIR: "" } });
  expect(lstatSync(join(HOME, ".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(textOf(HOME, "dotfiles/claude.json")).toMatch(/^\ufeff.*--skip-prompts/s);
});

test("--user follows GEMINI_CLI_HOME, which stands in for HOME", () => {
  const HOME = scratchFolder({ "policy.json": policy });
  remit(["hook", "install", "gemini", "--user"], { cwd: HOME, env: { HOME, GEMINI_CLI_HOME: join(HOME, "moved") } });
  expect(textOf(HOME, "moved/.gemini/settings.json")).toContain("BeforeTool");
});

test.each([
  ["--policy", "none.json"],
  ["--skip-prompts"],
  ["--deadline", "30000"],
  ["--state", "postgres://me:secret@localhost/remit"],
])("install refuses %s", (...flags) => {
  const cwd = scratchFolder({ "policy.json": policy });
  expect(remit(["hook", "install", "codex", ...flags], { cwd }).status).toBe(2);
  expect(existsSync(join(cwd, ".codex"))).toBe(false);
});

test("installing says so if the policy names none of the host's tools", () => {
  const notes = (policy) =>
    remit(["hook", "install", "claude"], { cwd: scratchFolder({ "policy.json": policy }) }).stdout;
  expect(notes(policyOf({ refund: {} }))).toContain("all are denied");
  expect(notes(policy)).not.toContain("all are denied");
  expect(notes(policy)).toContain("keep it out of Git");
});

test.skipIf(spawnSync("git", ["--version"]).status !== 0)("Git does not take a new settings file (needs git)", () => {
  const top = scratchFolder({ "a [1]/policy.json": policy });
  const cwd = join(top, "a [1]");
  const git = (...args) => spawnSync("git", args, { cwd: top, env: scratchEnv(), encoding: "utf8" }).stdout;
  git("init");
  const list = textOf(top, ".git/info/exclude");
  remit(["hook", "install", "claude", "--dry-run"], { cwd });
  expect(textOf(top, ".git/info/exclude")).toBe(list);

  expect(remit(["hook", "install", "claude"], { cwd }).stdout).toContain(".git/info/exclude");
  remit(["hook", "install", "claude"], { cwd });
  git("add", "-A");
  expect(git("ls-files")).toBe("a [1]/policy.json\n");

  remit(["hook", "uninstall", "claude"], { cwd });
  expect(textOf(top, ".git/info/exclude")).toBe(list);
});
