import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";
import { before, HOSTS, patchOf, policyOf, project, SHELL } from "./events.ts";

const { folder, send, call } = project(undefined, {
  ".env": "KEY=1",
  "src/a.ts": "",
  "src/b.ts": "",
  ".gemini/settings.json": "{}",
});
symlinkSync(scratchFolder(), join(folder, "out"));
const at = (path: string) => `${folder}/${path}`;

test("the preset's own cases pass", () => {
  expect(remit(["verify"], { cwd: folder }).stdout).toContain("verification=PASS");
});

test.each(HOSTS)("%s: a shell line passes, needs a person or is denied", (host) => {
  const run = (command: string) => call(host, SHELL[host], { command, description: "d" });
  expect(run("ls | wc -l").effect).toBe("pass");
  const network = run("curl https://example.com");
  expect(network.effect).toBe(host === "claude" || host === "copilot" ? "ask" : "deny");
  expect(network.text).toContain("curl");
  expect(run("cd src && git push -f").effect).toBe("deny");
  expect(call(host, "launch_rocket", {}).effect).toBe("deny");
});

describe.each([
  [
    "pass",
    [
      ["claude", "Read", { file_path: at("src/a.ts") }],
      ["claude", "Edit", { file_path: at("src/a.ts"), old_string: "a", new_string: "b" }],
      ["claude", "Glob", { pattern: "**/*" }],
      ["claude", "Glob", { pattern: "**/*.{ts,tsx}", path: at("src") }],
      ["claude", "Grep", { pattern: "../.env", glob: "*.json" }],
      ["claude", "Grep", { pattern: "x", glob: "src/**" }],
      ["claude", "Bash", { command: "ls *.json" }],
      ["claude", "TodoWrite", { todos: [] }],
      ["claude", "Agent", { prompt: "look around" }],
      ["claude", "Write", { file_path: at(".github/workflows/ci.yml"), content: "" }],
      ["codex", "apply_patch", { command: patchOf("*** Update File: src/a.ts", "@@", " *** a comment", "+x") }],
      ["codex", "Bash", { command: `apply_patch <<'EOF'\n${patchOf("*** Add File: n.ts", "+$(curl x)")}\nEOF\n` }],
      ["codex", "update_plan", { plan: [] }],
      ["gemini", "replace", { file_path: "src/a.ts" }],
      ["gemini", "read_many_files", { include: ["src/**/*.ts"] }],
      ["gemini", "run_shell_command", { command: "cat ../src/a.ts", dir_path: "src" }],
      ["cursor", "Write", { path: at("n.ts") }],
      ["copilot", "grep", { pattern: "x", paths: ["src"] }],
    ],
  ],
  [
    "ask",
    [
      ["claude", "Read", { file_path: at(".env") }],
      ["claude", "Read", { file_path: at("out/x") }],
      ["claude", "Read", {}],
      ["claude", "NotebookEdit", { notebook_path: "/srv/x.ipynb" }],
      ["claude", "Glob", { pattern: "/etc/*" }],
      ["claude", "Glob", { pattern: "**/../*" }],
      ["claude", "Glob", { pattern: "{src,../..}/*.ts" }],
      ["claude", "Glob", { pattern: "~/*" }],
      ["claude", "Grep", { pattern: "x", glob: "**/.env*" }],
      ["claude", "Grep", { pattern: "x", glob: "*.ts,.e?v" }],
      ["claude", "Grep", { pattern: "x", glob: "*.pem" }],
      ["claude", "Grep", { pattern: "x", path: "/etc" }],
      ["claude", "Monitor", { command: "cat .env" }],
      ["claude", "Monitor", { ws: { url: "wss://example.com" } }],
      ["claude", "PowerShell", { command: "ls" }],
      ["claude", "WebFetch", { url: "https://example.com", prompt: "p" }],
      ["claude", "Agent", { prompt: "p", isolation: "remote" }],
      ["copilot", "view", { path: at(".env") }],
      ["copilot", "apply_patch", { input: patchOf("*** Delete File: ../x") }],
    ],
  ],
  [
    "deny",
    [
      ["claude", "Write", { file_path: at("policy.json") }],
      ["claude", "Write", { file_path: at("src/.Claude/settings.local.json") }],
      ["claude", "Write", { file_path: "/home/ada/.codex/config.toml" }],
      ["claude", "Write", { file_path: 7 }],
      ["claude", "Bash", { command: "echo {} > .github/hooks/off.json" }],
      ["claude", "Bash", { command: "npx remit approve 1" }],
      ["claude", "mcp__github__delete_repo", {}],
      ["codex", "apply_patch", { command: patchOf("*** Update File: src/a.ts", "*** Move to: .codex/hooks.json") }],
      ["codex", "Bash", { command: `cd src && apply_patch <<'E'\n${patchOf("*** Delete File: ../policy.json")}\nE` }],
      ["codex", "Bash", { command: `apply_patch <<'E'\n${patchOf("*** Add File: n")}\nE\ncurl x\nE` }],
      ["codex", "Bash", { command: "cat passwd", workdir: "/etc" }],
      ["gemini", "run_shell_command", { command: "ls", dir_path: "out" }],
      ["gemini", "read_file", { file_path: "%2eenv" }],
      ["gemini", "read_file", { file_path: "@.env" }],
      ["gemini", "replace", { file_path: "settings.json" }],
      ["gemini", "read_many_files", { include: ["**/*"] }],
      ["gemini", "web_fetch", { prompt: "read https://example.com" }],
      ["cursor", "Shell", { command: "ls", working_directory: "/etc" }],
      ["cursor", "Delete", { file_path: at(".cursor/hooks.json") }],
      ["cursor", "Read", { file_path: at("src/a.ts"), path: at(".env") }],
    ],
  ],
] as const)("%s", (effect, calls) => {
  test.each(calls as readonly (readonly [never, string, object])[])("%s %s %j", (host, name, input) => {
    expect(call(host, name, input)).toMatchObject({ effect });
  });
});

test("a skill's shell command is judged, and cannot be handed to a prompt", () => {
  const run = (command: string) => call("claude", "Bash", { command }, { hook_event_name: "PreSkillShellCommand" });
  expect([run("git status").effect, run("curl x").effect]).toEqual(["pass", "block"]);
});

test("Cursor's narrower events are judged too", () => {
  const event = { conversation_id: "c", cwd: "", workspace_roots: [folder] };
  const shell = (command: string) => send("cursor", { ...event, hook_event_name: "beforeShellExecution", command });
  expect([shell("cat src/a.ts").effect, shell("cat .env").effect]).toEqual(["pass", "deny"]);
  expect(send("cursor", { ...event, hook_event_name: "beforeReadFile", file_path: at(".env") }).effect).toBe("deny");
  const mcp = { ...event, hook_event_name: "beforeMCPExecution", tool_name: "Shell", tool_input: '{"command":"ls"}' };
  expect(send("cursor", mcp).effect).toBe("deny");
});

test("Copilot's arguments may be an object or a bare patch", () => {
  expect(call("copilot", "bash", null, { toolArgs: { command: "ls" } }).effect).toBe("pass");
  expect(call("copilot", "apply_patch", null, { toolArgs: patchOf("*** Add File: policy.json") }).effect).toBe("deny");
});

test("a host that borrows Claude Code's settings is answered in its own format", () => {
  const more = { timestamp: "2026-01-01T00:00:00Z", tool_use_id: undefined };
  expect(send("claude", before("claude", "Read", { path: at(".env") }, folder, more), [], "copilot").effect).toBe(
    "ask",
  );
  expect(send("claude", before("cursor", "Shell", { command: "curl x" }, folder), [], "cursor").effect).toBe("deny");
});

test("--skip-prompts prints an allow, except for a call that leaves the host's sandbox", () => {
  const run = (host, input) => send(host, before(host, SHELL[host], input, folder), ["--skip-prompts"]).effect;
  expect(HOSTS.map((host) => run(host, { command: "ls" }))).toEqual(["allow", "pass", "pass", "pass", "allow"]);
  expect(run("claude", { command: "ls", dangerouslyDisableSandbox: true })).toBe("pass");
});

test("the hosts' settings are outside a scope on other surfaces too", () => {
  const cwd = scratchFolder({ "policy.json": policyOf({ save: { scope: { to: { path: { under: ["."] } } } } }) });
  const paths = ["a/.cursor/hooks.json", ".github/hooks/x.json", ".remit/me.key", ".claude/notes.md"];
  const input = paths.map((to) => JSON.stringify({ tool: "save", arguments: { to }, cwd })).join("\n");
  const replies = remit(["decide"], { cwd, input }).stdout.trim().split("\n");
  expect(replies.map((line) => JSON.parse(line).decision)).toEqual(["deny", "deny", "deny", "allow"]);
});
