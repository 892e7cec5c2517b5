import { join } from "node:path";
import { expect, test } from "vitest";
import { openSqlite } from "../../src/store/open.ts";
import { remit, scratchFolder, startRemit } from "../support/cli.ts";
import { before, effectOf, HOSTS, policyOf, project, SHELL } from "./events.ts";

const policy = policyOf({ "coding.shell": {} });
const { folder, where, send } = project(policy);
const good = (host = "claude" as (typeof HOSTS)[number]) =>
  JSON.stringify(before(host, SHELL[host], { command: "ls" }, folder));

test.each(HOSTS)("%s: input that is no event blocks", (host) => {
  for (const input of ["", "{}", good(host).slice(0, -1)]) expect(send(host, input).effect).toBe("block");
  expect(send(host, `\ufeff${good(host)}\r\n`).effect).toBe("pass");
});

test.each([
  ["a list", "[]"],
  ["a repeated key", good().replace('"command"', '"command":"rm x","command"')],
  ["bad UTF-8", Buffer.from(good().replace("ls", "l\xff"), "latin1")],
  ["no tool input", good().replace('"tool_input"', '"input"')],
  ["an unknown event", good().replace("PreToolUse", "PreAnything")],
  ["another host's event", good("gemini")],
  ["a working directory that a shell would expand", good().replace('"command"', '"workdir":"~","command"')],
  ["too much", " ".repeat(33 * 1024 * 1024) + good()],
])("%s blocks", (_, input) => {
  expect(send("claude", input).effect).toBe("block");
});

const broken = scratchFolder({ "broken.json": "{", "counts.json": policyOf({ Bash: { labels: ["x"] } }) });

test.each([
  ["no host", []],
  ["an unknown host", ["emacs", ...where]],
  ["an unknown flag", ["claude", ...where, "--fast"]],
  ["a policy that only lies in the folder", ["claude"]],
  ["a missing policy", ["claude", "--policy", join(broken, "none.json")]],
  ["a broken policy", ["claude", "--policy", join(broken, "broken.json")]],
  ["a state that is no database", ["claude", ...where, "--state", join(broken, "counts.json")]],
  ["a state that would forget", ["claude", "--policy", join(broken, "counts.json"), "--state", "memory"]],
])("%s blocks", (_, args) => {
  const reply = remit(["hook", ...args], { input: good(), cwd: folder, env: { REMIT_POLICY: "policy.json" } });
  expect(effectOf("claude", reply)).toBe("block");
});

test("a relative --policy starts at the project, not where the agent went", () => {
  const planted = scratchFolder({ "policy.json": policyOf({ Bash: { class: "off" }, x: {} }) });
  const options = { input: good(), cwd: planted, env: { CLAUDE_PROJECT_DIR: folder } };
  expect(effectOf("claude", remit(["hook", "claude", "--policy", "policy.json"], options))).toBe("pass");
});

test("input that never ends blocks at the deadline", async () => {
  const hook = startRemit(["hook", "claude", ...where, "--deadline", "200"]);
  hook.child.stdin.write(good());
  expect(await hook.ended).toEqual({ status: 2, stderr: "Remit: There was no answer within 200 ms.\n" });
});

test("a locked store blocks", async () => {
  const database = await openSqlite(where[3], {});
  database.run("BEGIN IMMEDIATE");
  expect(send("gemini", good("gemini"), ["--deadline", "900"]).effect).toBe("block");
  database.run("ROLLBACK");
  await database.close();
  expect(send("gemini", good("gemini")).effect).toBe("pass");
});

test("an unreadable event is in the log", () => {
  const other = project(policy);
  other.send("claude", "nonsense");
  expect(remit(["audit", ...other.where, "--json"]).stdout).toContain("invalid_request");
});
