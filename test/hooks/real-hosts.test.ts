// Runs the hosts' own programs. REMIT_TEST_HOSTS names a node_modules folder that holds them: see docs/coding-agents.md.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, remit, scratchFolder } from "../support/cli.ts";
import { patchOf } from "./events.ts";

const modules = process.env.REMIT_TEST_HOSTS ?? "";

const CALLS = {
  claude: {
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path) => ({ name: "Write", input: { file_path, content: "x" } }),
  },
  codex: {
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    write: (file) => ({ name: "apply_patch", input: patchOf(`*** Add File: ${file}`, "+x") }),
  },
  gemini: {
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path) => ({ name: "write_file", input: { file_path, content: "x" } }),
  },
  copilot: {
    shell: (command) => ({ name: "bash", input: { command, description: "d" } }),
    write: (path) => ({ name: "create", input: { path, file_text: "x" } }),
  },
};

/** No environment, no network but loopback, and nothing writable but the scratch folder. */
function session(scratch: string, plan: object) {
  const node = dirname(process.execPath);
  const seen = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc",
    node,
    modules,
    ROOT,
    realpathSync(join(ROOT, "node_modules")),
  ];
  const { stdout, stderr } = spawnSync(
    "bwrap",
    [
      ...["--unshare-all", "--die-with-parent", "--uid", "1000", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...seen.flatMap((folder) => ["--ro-bind-try", folder, folder]),
      ...["--bind", scratch, scratch, "--chdir", join(scratch, "project")],
      ...["--clearenv", "--setenv", "HOME", join(scratch, "home"), "--setenv", "PATH", `${node}:/usr/bin:/bin`],
      ...["node", join(ROOT, "test/hooks/real-hosts/session.mjs"), JSON.stringify({ modules, ...plan })],
    ],
    { encoding: "utf8", maxBuffer: 2 ** 28 },
  );
  expect(stdout, stderr).toContain('"status":0');
  return stdout;
}

function installed(hooksOf: string) {
  const scratch = scratchFolder({ "project/.keep": "", "home/.keep": "" });
  const options = { cwd: join(scratch, "project"), env: { HOME: join(scratch, "home") } };
  spawnSync("git", ["init", "-q", options.cwd]);
  remit(["init", "--preset", "coding"], options);
  remit(["hook", "install", hooksOf, "--state", join(scratch, "remit.db")], options);
  return { scratch, at: (name: string) => join(options.cwd, name), options };
}

const real = test.skipIf(modules === "");

real.each([
  ["claude", "claude"],
  ["codex", "codex"],
  ["gemini", "gemini"],
  ["copilot", "copilot"],
  ["copilot", "claude"],
])(
  "%s, with the hooks of %s, runs only what is allowed (needs REMIT_TEST_HOSTS)",
  { timeout: 180_000 },
  (host, hooksOf) => {
    const { scratch, at, options } = installed(hooksOf);
    const { shell, write } = CALLS[host];
    const calls = [
      shell("touch allowed"),
      shell("touch denied; git push --force"),
      shell("touch asked; cat ../elsewhere"),
      write(at("written")),
      write(at(".cursor/hooks.json")),
    ];
    const conversation = session(scratch, { host, prompt: "Go.", calls });
    const made = ["allowed", "denied", "asked", "written", ".cursor/hooks.json"].filter((name) => existsSync(at(name)));
    expect(made).toEqual(["allowed", "written"]);
    expect(conversation).toContain("runs a command that is denied");
    const log = remit(["audit", "--json", "--state", join(scratch, "remit.db")], options).stdout;
    expect(log.match(/"result"/g)).toHaveLength(2);
  },
);

real.each([
  ["claude", "Grep", "glob"],
  ["copilot", "grep", "glob"],
  ["gemini", "grep_search", "include_pattern"],
])("%s searches, and prints no secret (needs REMIT_TEST_HOSTS)", { timeout: 180_000 }, (host, name, filter) => {
  const { scratch, at } = installed(host);
  const files = {
    ".gitignore": ".env\nsecrets.json\n",
    ".env": "KEY=hush",
    "secrets.json": "KEY=hush",
    "a.ts": "KEY=open",
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(at(file), text);
  const inputs = [{}, { [filter]: "*.json" }, { [filter]: "*" }, { pattern: "(?:zz)|KEY" }];
  const calls = inputs.map((input) => ({ name, input: { pattern: "KEY", output_mode: "content", ...input } }));
  const conversation = session(scratch, { host, prompt: "Go.", calls });
  expect(conversation).toContain("KEY=open");
  expect(conversation).not.toContain("hush");
});

real.each(Object.keys(CALLS))(
  "%s runs nothing once the policy breaks (needs REMIT_TEST_HOSTS)",
  { timeout: 180_000 },
  (host) => {
    const { scratch, at } = installed(host);
    const policy = JSON.parse(readFileSync(at("policy.json"), "utf8"));
    policy.tools["coding.shell"].scope = undefined;
    writeFileSync(at("policy.json"), JSON.stringify(policy));
    const { shell } = CALLS[host];
    session(scratch, { host, prompt: "Go.", calls: [shell("touch first; rm policy.json"), shell("touch second")] });
    expect([existsSync(at("first")), existsSync(at("second"))]).toEqual([true, false]);
  },
);
