import type { PolicyDocument } from "../shape.ts";
import { allow, ask, deny, except, spare } from "./coding-shell.ts";
import type { Preset } from "./preset.ts";

const texts = { type: "array", items: { type: "string" } };
const schemaWith = (more = {}) => ({
  type: "object",
  properties: { tool: { type: "string" }, input: { type: "object" }, ...more },
});
const project = { under: ["."], except: [...except], spare: [...spare] };

const tools: PolicyDocument["tools"] = {
  "coding.read": {
    class: "read",
    description: "Read, list and search files. Secrets and files outside the project ask.",
    schema: schemaWith({ paths: texts }),
    scope: { paths: { path: project, else: "needs_approval" } },
    target: ["tool", "paths"],
  },
  "coding.write": {
    class: "work",
    description: "Write, edit, patch and delete files. The policy and the hosts' hook settings are denied.",
    schema: schemaWith({ paths: texts }),
    scope: { paths: { path: { ...project, own: "deny" }, else: "needs_approval" } },
    target: ["tool", "paths"],
  },
  "coding.shell": {
    class: "work",
    description: "Run a Bash line. Allowing a build or a test lets the project's own code run: a gate is no sandbox.",
    schema: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
    scope: {
      command: {
        shell: { allow: [...allow], ask: [...ask], deny: [...deny], paths: { ...project, own: "deny" } },
        else: "needs_approval",
      },
    },
    target: ["command"],
  },
  "coding.session": {
    class: "read",
    description: "To-do lists, plans, questions, skills and subagents, whose own calls are judged in their turn.",
    schema: schemaWith(),
    target: ["tool"],
  },
  "coding.fetch": {
    class: "outside",
    description: "Fetch web pages.",
    schema: schemaWith({ urls: texts }),
    target: ["tool", "urls"],
  },
  "coding.other": {
    class: "outside",
    description:
      "The hosts' other built-ins, such as web search, PowerShell and schedules. MCP tools need an entry each.",
    schema: schemaWith(),
    target: ["tool"],
  },
};

const policy: PolicyDocument = {
  $schema: "./policy.schema.json",
  version: 1,
  classes: { read: { decision: "allow" }, work: { decision: "allow" }, outside: { decision: "needs_approval" } },
  approval: { by: "host" },
  tools,
  grants: [{ to: "anyone", tools: Object.keys(tools) }],
  accept: [
    { warning: "open-mutation", at: "class:work", reason: "The only caller is the agent on this machine." },
    { warning: "open-mutation", at: "class:outside", reason: "The only caller is the agent on this machine." },
    { warning: "unscoped-url", at: "coding.fetch.urls", reason: "Every fetch asks." },
  ],
};

const WIDTH = 110;

/** Plain JSON, which loads fastest, with each list of texts filling its lines. */
function layOut(document: PolicyDocument): string {
  return JSON.stringify(document, null, 2).replace(/\[\n( +)("(?:.*",\n +")*.*")\n +\]/g, (_, indent, body: string) => {
    const items = body.split(/,\n +/);
    if (items.join(", ").length < WIDTH / 2) return `[${items.join(", ")}]`;
    const lines: string[] = [];
    for (const item of items) {
      const fits = `${lines.at(-1)}, ${item}`.length <= WIDTH && lines.length > 0;
      lines.push(fits ? `${lines.pop()}, ${item}` : indent + item);
    }
    return `[\n${lines.join(",\n")}\n${indent.slice(2)}]`;
  });
}

const shell = (command: string) => ({ tool: "coding.shell", arguments: { command } });
const files = (tool: string, path: string) => ({ tool: `coding.${tool}`, arguments: { paths: [path] } });
const CASES = [
  ["ordinary work passes", shell("git status && ls | wc -l"), "allow"],
  ["an edit in the project passes", files("write", "src/main.ts"), "allow"],
  ["a secret asks", files("read", ".env"), "needs_approval"],
  ["a file outside the project asks", files("write", "../elsewhere.txt"), "needs_approval"],
  ["the network asks", shell("curl https://example.com"), "needs_approval"],
  ["a force push is denied, wherever it stands", shell("cd . && git push origin main -f"), "deny"],
  ["the agent cannot approve for itself", shell("remit approve 1 --yes"), "deny"],
  ["the agent cannot turn its hooks off", files("write", ".claude/settings.local.json"), "deny"],
] as const;

const cases = CASES.map(
  ([name, call, decision]) =>
    `${JSON.stringify({ name, send: { ...call, cwd: "$POLICY_FOLDER" }, expect: { decision } })}\n`,
);

export const preset: Preset = {
  policy: `${layOut(policy)}\n`,
  files: { "fixtures/coding.cases.ndjson": cases.join("") },
  next: ["remit verify", "remit hook install claude    (or codex, gemini, cursor, copilot)"],
};
