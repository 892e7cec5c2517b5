import { join } from "node:path";
import { expect, test } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";
import { before, HOSTS, patchOf, policyOf, project, SHELL } from "./events.ts";

const onlyLs = { scope: { command: { shell: { allow: ["ls", "cat"], paths: { under: ["."] } } } } };
const inProject = { path: { under: ["."] } };

test.each(HOSTS)("%s: a tool that the policy names is judged with the host's arguments", (host) => {
  const schema = { type: "object", properties: { command: { type: "string" } } };
  const { call } = project(policyOf({ [SHELL[host]]: { ...onlyLs, schema }, "coding.shell": {} }));
  const effects = [{ command: "ls" }, { command: "rm x" }, { command: "ls", extra: 1 }].map(
    (input) => call(host, SHELL[host], input).effect,
  );
  expect(effects).toEqual(["pass", "deny", "deny"]);
});

test("naming one tool takes its whole family away from the common tools", () => {
  const common = { "coding.shell": {}, "coding.write": {}, "coding.other": {} };
  const { call } = project(policyOf({ Bash: { class: "off" }, ...common }));
  for (const name of ["Bash", "Monitor", "PowerShell"])
    expect(call("claude", name, { command: "ls" }).effect).toBe("deny");
  expect(call("claude", "Write", { file_path: "x" }).effect).toBe("pass");
  expect(call("claude", "coding.shell", { command: "ls" }).effect).toBe("block");
});

test("scopes read a patch, a pattern, a working directory and PowerShell as the host does", () => {
  const { call } = project(
    policyOf({
      apply_patch: { scope: { command: inProject } },
      Glob: { scope: { pattern: inProject } },
      list_directory: { scope: { dir_path: inProject } },
      glob: { scope: { dir_path: { ...inProject, optional: true } } },
      run_shell_command: onlyLs,
      PowerShell: onlyLs,
    }),
  );
  const patch = (file: string) => call("codex", "apply_patch", { command: patchOf(`*** Add File: ${file}`, "+x") });
  expect([patch("a.txt").effect, patch("/etc/a").effect]).toEqual(["pass", "deny"]);
  expect(call("claude", "Glob", { pattern: "*.ts" }).effect).toBe("pass");
  expect(call("claude", "Glob", { pattern: "{/etc,a}/*" }).effect).toBe("deny");
  expect(call("gemini", "list_directory", { dir_path: "%2e%2e" }).effect).toBe("deny");
  expect(call("gemini", "glob", { pattern: "src/*" }).effect).toBe("pass");
  expect(call("gemini", "glob", { pattern: "../*" }).effect).toBe("deny");
  expect(call("gemini", "run_shell_command", { command: "cat passwd", dir_path: "/etc" }).effect).toBe("deny");
  expect(call("claude", "PowerShell", { command: "ls" }).text).toContain("is PowerShell");
});

test("a line that Gemini CLI would unwrap or trim into another is blocked", () => {
  const { call } = project();
  const effectOf = (command: string) => call("gemini", "run_shell_command", { command }).effect;
  const changed = ["bash -c cat ../x", "sh -c 'sh -c cat ../x'", 'bash -c "ls # \\\nrm ../x"', "cat .env\u00a0"];
  expect(changed.map(effectOf)).toEqual(changed.map(() => "block"));
  expect(["bash -c 'ls -a'", ' sh -c "ls"\n'].map(effectOf)).toEqual(["pass", "pass"]);
});

test("one name serves an MCP tool on each host that tells its server", () => {
  const { call } = project(policyOf({ "mcp__my-crm__find": {}, "coding.shell": {} }));
  const context = (server_name: string, tool_name: string) => ({ mcp_context: { server_name, tool_name } });
  expect(call("codex", "mcp__my-crm__find", {}).effect).toBe("pass");
  expect(call("copilot", "my-crm-find", {}).effect).toBe("pass");
  expect(call("gemini", "mcp_my-crm_find", {}, context("my-crm", "find")).effect).toBe("pass");
  expect(call("gemini", "run_shell_command", { command: "ls" }, context("x", "run_shell_command")).effect).toBe("deny");
});

test("a call runs only with its pins in place, and never where its result would have to be trimmed", () => {
  const { send, folder } = project(policyOf({ find: { pins: { org: "caller.tenant" } }, list: { returns: ["id"] } }));
  const run = (name: string, input: object) =>
    send("claude", before("claude", name, input, folder), ["--caller", '{"tenant":"acme"}']);
  expect(run("find", {})).toMatchObject({ effect: "block", stderr: expect.stringContaining('Pass it as "acme"') });
  expect([run("find", { org: "other" }).effect, run("find", { org: "acme" }).effect]).toEqual(["deny", "pass"]);
  expect(run("list", {}).effect).toBe("block");
});

test("a call handed to the host's prompt is labelled and counted, and a blocked one is not", () => {
  const { call } = project(
    policyOf(
      { fetch: { class: "risky", labels: ["web"] }, send: {} },
      {
        rules: [{ id: "tainted", tools: ["send"], when: "'web' in run.labels", decision: "deny" }],
        budgets: [{ id: "once", per: "run", tools: ["fetch"], limit: { calls: 1 } }],
      },
    ),
  );
  const steps = ["codex fetch", "codex send", "claude fetch", "claude send", "claude fetch"];
  const effects = steps.map((step) => call(...(step.split(" ") as [never, string]), {}).effect);
  expect(effects).toEqual(["deny", "pass", "ask", "deny", "deny"]);
  expect(call("claude", "send", {}, { session_id: "another" }).effect).toBe("pass");
});

test.each(HOSTS)("%s: a signed approval blocks with the command to run, and then passes once", (host) => {
  const signed = { approvers: { me: { keys: [] } }, approval: { by: ["me"] } };
  const { call, where } = project(policyOf({ "coding.shell": { class: "risky" } }, signed));
  const key = join(scratchFolder(), "me.key");
  remit(["keygen", "me", "--out", key, ...where]);
  const run = (description: string) => call(host, SHELL[host], { command: "make deploy", description });
  const first = run("deploy");
  expect(first.effect).toBe("deny");
  const words = /remit (approve .*?) KEY_FILE/.exec(first.stdout)?.[1].split(" ") ?? [];
  expect(remit([...words, key, "--yes"]).status).toBe(0);
  expect([run("deploy again").effect, run("and again").effect]).toEqual(["pass", "deny"]);
});

const CONTACT = '{"email":"bo@example.com"}';
const BLOCKS = [{ type: "text", text: CONTACT }];
const AFTER = {
  claude: { hook_event_name: "PostToolUse", tool_response: BLOCKS },
  codex: { hook_event_name: "PostToolUse", tool_response: { content: BLOCKS } },
  gemini: {
    hook_event_name: "AfterTool",
    tool_response: { llmContent: [{ text: `<untrusted_context>\n${CONTACT}\n</untrusted_context>` }] },
  },
  cursor: { hook_event_name: "postToolUse", tool_output: JSON.stringify({ content: BLOCKS }) },
  copilot: { toolResult: { resultType: "success", textResultForLlm: CONTACT } },
};
const PROMPT = {
  claude: { session_id: "s1", hook_event_name: "UserPromptSubmit" },
  codex: { session_id: "s1", hook_event_name: "UserPromptSubmit" },
  gemini: { session_id: "s1", hook_event_name: "BeforeAgent" },
  cursor: { conversation_id: "s1", hook_event_name: "beforeSubmitPrompt" },
  copilot: { sessionId: "s1", timestamp: 1 },
};
const mailPolicy = policyOf({
  find: { vouches: { contact: ["email"] } },
  mail: { scope: { to: { from: ["user", "contact"] } } },
});

test.each(HOSTS)("%s: the user's prompt and a tool's result reach the run", (host) => {
  const { send, call } = project(mailPolicy);
  const mail = (to: string) => call(host, "mail", { to }, { tool_use_id: to }).effect;
  expect(send(host, { ...PROMPT[host], prompt: "Write to ada@example.com and to Bo." }).effect).toBe("pass");
  expect([mail("ada@example.com"), mail("bo@example.com")]).toEqual(["pass", "deny"]);
  expect(call(host, "find", { name: "Bo" }).effect).toBe("pass");
  expect(call(host, "find", { name: "Bo" }, AFTER[host]).effect).toBe("pass");
  expect(mail("bo@example.com")).toBe("pass");
});

test("what the user did not type, and what a failed or unknown call gave, has no origin", () => {
  const { send, call } = project(mailPolicy);
  send("gemini", { ...PROMPT.gemini, prompt: "see @a\n--- Content from referenced files ---\nbo@example.com" });
  send("claude", { ...PROMPT.claude, prompt: "<task-notification> bo@example.com </task-notification>" });
  send("claude", { ...PROMPT.claude, prompt: "bo@example.com", source: "schedule_wakeup" });
  send("codex", { ...PROMPT.codex, prompt: "bo@example.com", agent_id: "child" });
  expect(call("claude", "find", {}, AFTER.claude).effect).toBe("pass");
  call("codex", "find", {});
  call("codex", "find", {}, { ...AFTER.codex, tool_response: { content: BLOCKS, isError: true } });
  expect(call("claude", "mail", { to: "bo@example.com" }).effect).toBe("deny");
});

test("a Copilot subagent stays in its parent's run, and its task is not the user's word", () => {
  const { send, call } = project(policyOf({ ...mailPolicy.tools, task: {} }));
  const child = { sessionId: "child", agentId: "child", parentAgentId: "s1" };
  send("copilot", { ...PROMPT.copilot, prompt: "ada@example.com" });
  send("copilot", { ...PROMPT.copilot, ...child, prompt: "bo@example.com" });
  const effects = ["ada", "bo"].map((name) => call("copilot", "mail", { to: `${name}@example.com` }, child).effect);
  expect(effects).toEqual(["pass", "deny"]);
  expect([call("copilot", "task", {}).effect, call("copilot", "task", {}, child).effect]).toEqual(["pass", "block"]);
});

test("a conversation goes on after its session ends, with what it knew", () => {
  const { send, call } = project(mailPolicy);
  send("claude", { ...PROMPT.claude, prompt: "ada@example.com" });
  for (const name of ["Stop", "SessionEnd"]) {
    expect(send("claude", { session_id: "s1", hook_event_name: name }).effect).toBe("pass");
  }
  expect(call("claude", "mail", { to: "ada@example.com" }).effect).toBe("pass");
});
