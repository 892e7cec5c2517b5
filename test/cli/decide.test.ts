import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { differences } from "../../src/review/cases/match.ts";
import { parseLines, REMIT, remit, scratchEnv, scratchFolder, startRemit } from "../support/cli.ts";
import { policyWith } from "../support/gate.ts";

const STATUS = '{"tool":"read_status"}\n';

test("bare remit answers the shipped requests, and a flag approves nothing", () => {
  const { status, stdout, stderr } = remit([], { input: readFileSync("fixtures/requests.ndjson") });
  expect([status, stderr]).toEqual([0, ""]);
  expect(
    parseLines(stdout)
      .map(({ decision }) => decision)
      .join(" "),
  ).toBe("allow needs_approval needs_approval needs_approval deny");
});

test.each(["host-confirmed", "callers", "input", "scopes"])("the %s cases hold on a live pipe", async (folder) => {
  for (const name of readdirSync(`fixtures/${folder}`).filter((file) => file.endsWith(".cases.ndjson"))) {
    const gate = startRemit(["decide", "--policy", `fixtures/${folder}/policy.json`]);
    for (const step of parseLines(readFileSync(`fixtures/${folder}/${name}`, "utf8"))) {
      expect(differences(step.expect, await gate.send(step.send)), step.name).toEqual([]);
    }
    expect(await gate.close()).toEqual({ status: 0, stderr: "" });
  }
});

test("each bad line gets one deny, and the stream goes on", () => {
  const line = (bytes) => `{"tool":"read_status","arguments":{"service":"${"x".repeat(bytes - 49)}"}}\n`;
  const parts = [
    `\ufeff${STATUS}\r\n\n`,
    Buffer.of(0x22, 0xc3, 0x22, 0x0a),
    line(4 * 2 ** 20 + 1),
    line(4 * 2 ** 20),
    STATUS.trim(),
  ];
  const replies = parseLines(remit([], { input: Buffer.concat(parts.map((part) => Buffer.from(part))) }).stdout);
  expect(replies.map(({ decision }) => decision)).toEqual(["allow", "deny", "deny", "allow", "allow"]);
  expect(replies[1].reason + replies[2].reason).toMatch(/UTF-8.*too long/);
  expect(remit(["--max-line", "10"], { input: STATUS }).stdout).toContain("limit is 10 bytes");
});

test("a reply is one line to every reader, and cannot act on a terminal", () => {
  const service = "a\u2028b\u0085c\u009b31m\u202eé";
  const { stdout } = remit([], { input: JSON.stringify({ tool: "read_status", arguments: { service } }) });
  expect(stdout).toMatch(/^[ -~é]+\n$/);
  expect(JSON.parse(stdout).arguments).toEqual({ service });
});

test("a reader that stalls holds the input back, and then loses nothing", async () => {
  const child = spawn(process.execPath, [REMIT], { env: scratchEnv() });
  let hasTakenAll = false;
  child.stdin.end(STATUS.repeat(200_000), () => {
    hasTakenAll = true;
  });
  await once(child.stdout, "readable");
  await setTimeout(1500);
  expect(hasTakenAll).toBe(false);
  let lines = 0;
  for await (const chunk of child.stdout) lines += chunk.toString().split("\n").length - 1;
  expect(lines).toBe(200_000);
});

test("a closed pipe ends it quietly", async () => {
  const gate = startRemit([]);
  await gate.send(STATUS.trim());
  gate.child.stdout.destroy();
  gate.child.stdin.write(STATUS.repeat(10_000));
  expect(await gate.ended).toEqual({ status: 0, stderr: "" });
});

test("a policy that counts asks where to keep the counts, and SQLite keeps them between processes", () => {
  const budgets = [{ id: "once", per: "all", limit: { calls: 1 } }];
  const options = {
    cwd: scratchFolder({ "policy.json": policyWith({ read_status: { class: "read" } }, { budgets }) }),
    input: STATUS,
  };
  expect(remit([], options)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("--state") });
  expect(remit(["--state", "s.db"], options).stdout).toContain("allowed");
  expect(remit([], { ...options, env: { REMIT_STATE: "s.db" } }).stdout).toContain("budget_exceeded");
});

test.each([
  [["--caller", "{id:1}"], "not JSON"],
  [["--max-line", "0"], "whole number"],
  [["--policy", "nowhere.json"], "no such file in /"],
  [["--policy=~/policy.json"], "No shell expanded"],
  [["audit", "verify", "--state=~/remit.db"], "No shell expanded"],
  [["decde"], "Did you mean decide"],
  [["decide", "--polcy", "x"], "Did you mean --policy"],
])("%j is bad usage", (args, text) => {
  const { status, stdout, stderr } = remit(args, { input: STATUS });
  expect([status, stdout, stderr]).toEqual([2, "", expect.stringContaining(text)]);
  expect(stderr).not.toContain("    at ");
});

test("every command has examples in its help, and takes --policy and --state", () => {
  const names = [
    ...remit(["--help"])
      .stdout.split("Commands:")[1]
      .matchAll(/^ {2}(?!help|remit)([a-z]+)/gm),
  ].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(["decide", "verify", "init", "tools"]));
  for (const name of names)
    expect(remit([name, "--help"]).stdout, name).toMatch(/--policy[\s\S]*--state[\s\S]*Examples:/);
});

test("tools lists what one caller has", () => {
  const args = ["tools", "--policy", "fixtures/callers/policy.json", "--caller", '{"surface":"widget"}'];
  expect(remit(args).stdout).toBe("list_catalog  allow\n");
  expect(JSON.parse(remit([...args, "--format", "openai"]).stdout)[0].function.name).toBe("list_catalog");
});

test("init writes a policy whose cases pass, and overwrites nothing", () => {
  const cwd = scratchFolder();
  expect(remit(["init"], { cwd }).status).toBe(0);
  expect(existsSync(join(cwd, "policy.schema.json"))).toBe(true);
  expect(remit(["verify"], { cwd }).stdout).toMatch(/verification=PASS\n$/);
  expect(remit(["init"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
});

test("the completion script completes in a real Bash", () => {
  const script = remit(["completion", "bash"]).stdout;
  const complete = (...words) => {
    const line = `COMP_WORDS=(remit ${words.join(" ")}); COMP_CWORD=${words.length}; _remit; echo "\${COMPREPLY[*]}"`;
    return execFileSync("bash", ["-c", `${script}\n${line}`], { encoding: "utf8" }).trim();
  };
  expect([complete("ver"), complete("verify", "--ju"), complete("audit", "ver")]).toEqual([
    "verify",
    "--junit",
    "verify",
  ]);
  expect(complete("--policy", "x", "ch")).toBe("check");
  expect(complete("init", "--preset", "''")).toBe("starter coding");
  expect(complete("hook", "install", "co")).toBe("codex copilot");
  expect(complete("audit", "verify", "--").split(" ")).not.toContain("--before");
  // Bash then completes the names of files.
  expect([complete("check", "--policy", "''"), complete("--state", "''"), complete("diff", "''")]).toEqual([
    "",
    "",
    "",
  ]);
});
