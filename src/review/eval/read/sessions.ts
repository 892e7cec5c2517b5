// The session files of coding agents. Each call is given the name and input that the agent's hook would have got.

import { isList, isObject, type Json, type JsonObject, member } from "../../../core/json.ts";
import { FROM_HOOK } from "../../../core/phrases.ts";
import { mcpName } from "../../../surfaces/hooks/fields.ts";
import { HOSTS } from "../../../surfaces/hooks/hosts/all.ts";
import { promptIn } from "../../../surfaces/hooks/hosts/claude.ts";
import { shellLine } from "../../../surfaces/shell-line.ts";
import { Unreadable } from "../../../wire/limits.ts";
import { readProviderCall } from "../../../wire/providers.ts";
import { Conversation, type Result, textAt, textsOf } from "./conversation.ts";
import type { Item } from "./items.ts";
import { readCall, readMessage } from "./messages.ts";

const SUBAGENT_TOOLS = new Set(["Agent", "Task", "Workflow", "spawn_agent"]);
const CLAUDE_REFUSAL = new RegExp(
  `^(<tool_use_error>|(PreToolUse:\\S+ hook error: )?(\\[.*\\]: )?${FROM_HOOK}|The user doesn't want to proceed)`,
);
const CODEX_REFUSAL =
  /^([\w ]+ blocked by PreToolUse hook|unsupported (custom tool )?call|failed to parse function arguments)/;
/** Before a command's output, Codex writes a few lines of its own. */
const CODEX_EXIT = /^(?:Chunk ID: .*\n)?(?:Wall time: .*\n)?(?:Process exited with code|Exit code:) (-?\d+)/;

const SESSIONS = [
  { host: HOSTS.claude, knows: isClaudeMessage, read: readClaudeLine },
  { host: HOSTS.codex, knows: (line: JsonObject) => line.type === "response_item", read: readCodexLine },
];

/** Undefined unless the items are a coding agent's session. Lines that are not messages are its own bookkeeping. */
export function readSession(items: readonly Item[]): Conversation | undefined {
  const session = SESSIONS.find(({ knows }) => items.some(({ value }) => isObject(value) && knows(value)));
  if (session === undefined) return undefined;
  const into = new Conversation();
  into.host = session.host;
  into.format = session.host.name;
  for (const { place, value } of items) {
    into.place = place;
    into.time = Date.parse(textAt(value, "timestamp") ?? "") || into.time;
    if (isObject(value)) session.read(value, into);
    else into.gap("It is not a JSON object.");
  }
  for (const entry of into.entries) {
    if (entry.type !== "call" || !SUBAGENT_TOOLS.has(entry.tool ?? "") || entry.result?.started === false) continue;
    into.gaps.push({ place: entry.place, why: "It starts a subagent, whose calls are kept in a file of its own." });
  }
  return into;
}

function isClaudeMessage({ type, message }: JsonObject): boolean {
  return (type === "user" || type === "assistant") && member(message, "role") === type;
}

function readClaudeLine(line: JsonObject, into: Conversation): void {
  into.cwd = textAt(line, "cwd") ?? into.cwd;
  if (!isClaudeMessage(line)) return;
  const content = member(line.message, "content");
  const isTyped = line.type === "user" && !(line.isMeta || line.isSidechain || line.isCompactSummary);
  if (isTyped && !line.parent_tool_use_id) readPrompts(content, into);
  for (const block of [content].flat().filter(isObject)) {
    if (block.type === "tool_use") readCall(block, into);
    if (block.type === "tool_result") into.result(block.tool_use_id, claudeResult(block, line));
  }
}

function claudeResult({ content, is_error }: JsonObject, line: JsonObject): Result {
  if (is_error !== true) return { output: content, isError: false, started: true };
  const [text = ""] = textsOf(content);
  const isRefused = member(line.permissionDecision, "decision") === "reject" || CLAUDE_REFUSAL.test(text);
  return { output: content, isError: true, started: isRefused ? false : /^Exit code \d/.test(text) || undefined };
}

function readCodexLine({ type, payload }: JsonObject, into: Conversation): void {
  if (type === "session_meta" || type === "turn_context") into.cwd = textAt(payload, "cwd") ?? into.cwd;
  if (type !== "response_item" || !isObject(payload)) return;
  switch (payload.type) {
    case "message":
      if (payload.role === "user") readPrompts(payload.content, into);
      break;
    case "function_call":
      readCodexCall(payload, into);
      break;
    case "custom_tool_call":
      into.call(payload.call_id, textAt(payload, "name"), { command: payload.input });
      break;
    case "function_call_output":
    case "custom_tool_call_output":
      into.result(payload.call_id, codexResult(payload.output));
      break;
    default:
      if (/_call$/.test(textAt(payload, "type") ?? "")) readMessage(payload, into);
  }
}

function readCodexCall(item: JsonObject, into: Conversation): void {
  const name = textAt(item, "name") ?? "";
  const server = /^mcp__(.+?)(?:__)?$/.exec(textAt(item, "namespace") ?? "")?.[1];
  const isShell = server === undefined && ["exec_command", "shell_command", "shell"].includes(name);
  const tool = isShell ? "Bash" : server === undefined ? name : mcpName(server, name);
  try {
    const { arguments: args } = readProviderCall(item);
    const given = args.cmd ?? args.command;
    const command = isList(given) && given.every((word) => typeof word === "string") ? shellLine(given) : given;
    into.call(item.call_id, tool, isShell ? { command, workdir: args.workdir } : args);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    into.call(item.call_id, tool, undefined);
  }
}

function codexResult(output: Json | undefined): Result {
  const [text = ""] = textsOf(output);
  if (CODEX_REFUSAL.test(text)) return { output, isError: true, started: false };
  const status = CODEX_EXIT.exec(text)?.[1];
  return status === undefined ? { output } : { output, isError: status !== "0", started: true };
}

function readPrompts(content: Json | undefined, into: Conversation): void {
  for (const prompt of textsOf(content)) {
    const event = promptIn({ prompt });
    if (event.type === "prompt") into.user(event.text);
  }
}
