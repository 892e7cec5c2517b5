import { asText, type JsonObject } from "../../../core/json.ts";
import { foldersIn, otherEvent, textIn, textsIn, toolUseIn } from "../fields.ts";
import { type HookEvent, type Host, type ToolUse, toolTable } from "../host.ts";

const tools = toolTable({
  shell: "Bash Monitor",
  powershell: "PowerShell",
  read: "Read NotebookRead LSP",
  list: "Glob LS",
  search: "Grep",
  write: "Write Edit MultiEdit NotebookEdit",
  fetch: "WebFetch",
  session: `Agent Task ListAgents Skill SlashCommand ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode TodoWrite
    TodoRead TaskCreate TaskGet TaskUpdate TaskList TaskOutput TaskStop BashOutput KillShell KillBash CronList
    ReportFindings StructuredOutput ReadNotifications ListMcpResourcesTool RefreshMcpTools`,
  other: `WebSearch Workflow SendMessage CronCreate CronDelete ScheduleWakeup RemoteTrigger PushNotification Artifact
    EnterWorktree ExitWorktree ReadMcpResourceTool ReadMcpResourceDirTool`,
});

function permission(permissionDecision: string, permissionDecisionReason: string): JsonObject {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

/** A subagent's task, a timer and a background job's report arrive as prompts too, and the user typed none of them. */
export function promptIn(event: JsonObject): HookEvent {
  const text = textIn(event, "prompt");
  const isTyped = !event.agent_id && ["user", "sdk"].includes(asText(event.source ?? "user")) && !/^\s*</.test(text);
  return { type: "prompt", text: isTyped ? text : "" };
}

function useIn(event: JsonObject): ToolUse {
  const use = toolUseIn(event, tools);
  // A socket to watch, and an agent on another machine, are out of the hooks' sight.
  const leaves = use.name === "Monitor" ? use.input.ws : use.kind === "session" && use.input.isolation === "remote";
  return leaves ? { ...use, kind: "other" } : use;
}

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  tools,
  replies: {
    allow: permission("allow", "Remit's policy allows it."),
    ask: (reason) => permission("ask", reason),
    deny: (reason) => permission("deny", reason),
  },
  settings: {
    projectFile: ".claude/settings.json",
    user: { folder: ".claude", variable: "CLAUDE_CONFIG_DIR", file: "settings.json" },
    events: ["PreToolUse", "PreSkillShellCommand", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"],
    entry: (command, timeout) => ({ matcher: "*", hooks: [{ type: "command", command, timeout, onFailure: "block" }] }),
    next: "Start Claude Code again.",
  },
  runFields: ["session_id"],
  read(event) {
    const name = textIn(event, "hook_event_name");
    switch (name) {
      case "PreToolUse":
        return { type: "call", use: useIn(event) };
      case "PreSkillShellCommand":
        return { type: "call", use: useIn(event), cannotAsk: true };
      case "PostToolUse":
        return { type: "result", use: useIn(event), ok: true, output: event.tool_response };
      case "PostToolUseFailure":
        return { type: "result", use: useIn(event), ok: false, output: undefined };
      case "UserPromptSubmit":
        return promptIn(event);
      default:
        return otherEvent(name);
    }
  },
  search: ({ input }) => ({
    engine: "ripgrep",
    folders: foldersIn(input, "path"),
    // Spaces part globs, and so do commas outside braces.
    globs: textsIn(input, "glob").flatMap((text) => text.match(/(?:\{[^\s{}]*\}|[^\s,])+/g) ?? []),
    type: textsIn(input, "type")[0],
  }),
};
