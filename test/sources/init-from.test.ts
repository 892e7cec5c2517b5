import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";
import { official } from "./servers.ts";

const ref = (body) => `\${${body}}`;

function init(name, config, ...args) {
  const cwd = scratchFolder({ [name]: config, "data/a.txt": "" });
  const { status, stdout, stderr } = remit(["init", "--from", name, "--json", ...args], { cwd });
  if (status !== 0) return { status, stderr };
  const report = JSON.parse(stdout);
  const text = readFileSync(join(cwd, report.written[0]), "utf8");
  return { cwd, ...report, output: stdout + text, sources: JSON.parse(text).sources };
}

test("the policy syncs and grants nothing, and the printed entry serves it", () => {
  const { cwd, entry } = init(
    ".mcp.json",
    { mcpServers: { files: official("filesystem", "data") } },
    "--policy",
    "gate/policy.json",
  );
  const { stdout, status } = remit(["sync", "--policy", "gate/policy.json"], { cwd });
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining('"write_file": { "class": "mutation", "source": "files" }'),
  ]);
  const { args } = entry.mcpServers.remit;
  const listed = remit(args.slice(args.indexOf("mcp")), { input: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' });
  expect(JSON.parse(listed.stdout).result).toEqual({ tools: [] });
  expect(remit(["init", "--from", ".mcp.json", "--policy", "gate/policy.json"], { cwd }).status).toBe(2);
});

test("secrets become references, and are neither written nor printed", () => {
  const mcpServers = {
    a: {
      command: "a",
      args: ["--api-key", "SECRET-1", "--token=SECRET-2", "postgres://u:SECRET-3@h/d", "-v"],
      env: { TOKEN: "SECRET-4", MODE: "fast" },
    },
    b: { command: "b", env: { TOKEN: "SECRET-5" } },
    c: { type: "http", url: "https://h/mcp", headers: { Authorization: "Bearer SECRET-6" } },
    off: { command: "x", disabled: true },
    old: { type: "sse", url: "https://h/sse" },
    remit: { command: "npx", args: ["remit-gate", "mcp"] },
  };
  const { sources, output, notes, entry } = init("config.json", { mcpServers });
  expect(output).not.toContain("SECRET");
  expect(sources).toEqual({
    a: {
      mcp: {
        command: "a",
        args: ["--api-key", ref("A_API_KEY"), `--token=${ref("A_TOKEN")}`, ref("A_ARG"), "-v"],
        env: { TOKEN: ref("TOKEN"), MODE: "fast" },
      },
    },
    b: { mcp: { command: "b", env: { TOKEN: ref("B_TOKEN") } } },
    c: { mcp: { url: "https://h/mcp" }, headers: { Authorization: `Bearer ${ref("C_AUTHORIZATION")}` } },
  });
  expect(entry.mcpServers.remit.env.B_TOKEN).toBe("<copy from b.env.TOKEN>");
  expect(notes).toHaveLength(3);
});

test("VS Code's variables are translated, and handed back to it in the entry", () => {
  const server = {
    command: "a",
    args: [`${ref("workspaceFolder")}/data`],
    env: { K: ref("input:api-key"), H: ref("env:HOST") },
  };
  const { cwd, sources, entry } = init(".vscode/mcp.json", `// mine\n{"servers": {"a": ${JSON.stringify(server)},},}`);
  expect(sources.a.mcp).toEqual({ command: "a", args: [`${cwd}/data`], env: { K: ref("API_KEY"), H: ref("HOST") } });
  expect(entry.servers.remit.env).toEqual({ API_KEY: ref("input:api-key"), HOST: ref("env:HOST") });
});

test("Codex's TOML is read", () => {
  const { sources, entry } = init("config.toml", '[mcp_servers.a]\nurl = "https://h"\nbearer_token_env_var = "T"\n');
  expect(sources.a.headers).toEqual({ Authorization: `Bearer ${ref("T")}` });
  expect(entry.mcp_servers.remit.env_vars).toEqual(["T"]);
});

test("a file with no servers, or broken, says so", () => {
  expect(init("a.json", {})).toEqual({ status: 2, stderr: expect.stringContaining("has no servers") });
  expect(init("a.json", '{\n"mcpServers": {')).toEqual({ status: 2, stderr: expect.stringContaining("a.json:2:") });
});
