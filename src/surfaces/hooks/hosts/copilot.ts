import { type JsonObject, member } from "../../../core/json.ts";
import { foldersIn, mcpName, otherEvent, textIn, textsIn, toolUseIn } from "../fields.ts";
import { type Host, type ToolUse, toolTable } from "../host.ts";
import { promptIn } from "./claude.ts";

/** The capitalised names are those that it gives to a hook in Claude Code's format. */
const tools = toolTable({
  shell: "bash Bash",
  powershell: "powershell",
  read: "view Read",
  list: "glob Glob",
  search: "grep rg Grep",
  write: "create edit str_replace_editor apply_patch Write Edit",
  fetch: "web_fetch WebFetch",
  session: `task Agent ask_user AskUserQuestion update_todo TodoWrite report_intent skill sql task_complete
    exit_plan_mode read_bash stop_bash list_bash read_powershell stop_powershell list_powershell read_agent write_agent
    list_agents fetch_copilot_cli_documentation`,
  other: "web_search WebSearch write_bash write_powershell session_store_sql store_memory",
});

const LONGEST_MCP_NAME = 128;

function useIn(event: JsonObject): ToolUse {
  const use = toolUseIn({ tool_name: event.toolName, tool_input: event.toolArgs, ...event }, tools);
  // An MCP tool is `server-tool`, and either part may hold dashes.
  const dashes = [...use.name.slice(0, LONGEST_MCP_NAME).matchAll(/-/g)];
  const asMcp = dashes.map(({ index }) => mcpName(use.name.slice(0, index), use.name.slice(index + 1)));
  return { ...use, names: [use.name, ...asMcp] };
}

/** Events in its own format do not say which they are. */
function nameOf(event: JsonObject): string {
  if (event.hook_event_name !== undefined) return textIn(event, "hook_event_name");
  if (event.toolName === undefined && event.prompt !== undefined) return "UserPromptSubmit";
  if (event.toolResult !== undefined) return "PostToolUse";
  return event.error === undefined ? "PreToolUse" : "PostToolUseFailure";
}

const permission = (permissionDecision: string, permissionDecisionReason: string) => ({
  permissionDecision,
  permissionDecisionReason,
});

export const copilot: Host = {
  name: "copilot",
  title: "Copilot CLI",
  tools,
  replies: {
    allow: permission("allow", "Remit's policy allows it."),
    ask: (reason) => permission("ask", reason),
    deny: (reason) => permission("deny", reason),
  },
  settings: {
    projectFile: ".github/hooks/remit.json",
    user: { folder: ".copilot", variable: "COPILOT_HOME", file: "hooks/remit.json" },
    header: { version: 1 },
    events: ["preToolUse", "postToolUse", "postToolUseFailure", "userPromptSubmitted"],
    entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    next: "Start Copilot CLI again. It runs a project's hooks only in a folder that you trust.",
  },
  // A subagent has a session of its own, and would shed its parent's labels there.
  runFields: ["parentAgentId", "parent_agent_id", "sessionId", "session_id"],
  read(event) {
    const name = nameOf(event);
    const subagent = event.agentId ?? event.agent_id;
    switch (name.replace(/^p/, "P")) {
      case "PreToolUse": {
        const use = useIn(event);
        return { type: "call", use, leavesRun: Boolean(subagent) && ["task", "Agent"].includes(use.name) };
      }
      case "PostToolUse": {
        const { toolResult: own, tool_result: claudes } = event;
        const ok = (member(own, "resultType") ?? member(claudes, "result_type")) === "success";
        const output = member(own, "textResultForLlm") ?? member(claudes, "text_result_for_llm");
        return { type: "result", use: useIn(event), ok, output };
      }
      case "PostToolUseFailure":
        return { type: "result", use: useIn(event), ok: false, output: undefined };
      case "UserPromptSubmit":
        return promptIn({ ...event, agent_id: subagent });
      default:
        return otherEvent(name);
    }
  },
  search: ({ input }) => ({
    engine: "ripgrep",
    folders: [...foldersIn(input, "paths"), ...textsIn(input, "path")],
    globs: textsIn(input, "glob"),
    type: textsIn(input, "type")[0],
  }),
};
