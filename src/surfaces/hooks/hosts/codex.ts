import { otherEvent, textIn, toolUseIn } from "../fields.ts";
import { type Host, toolTable } from "../host.ts";
import { claude, promptIn } from "./claude.ts";

const tools = toolTable({
  shell: "Bash",
  read: "view_image",
  write: "apply_patch",
  session: `update_plan request_user_input tool_search spawn_agent send_input send_message wait_agent resume_agent
    close_agent list_agents list_agent_models list_mcp_resources list_mcp_resource_templates`,
  other: "web_search write_stdin read_mcp_resource request_permissions",
});

export const codex: Host = {
  name: "codex",
  title: "Codex",
  tools,
  // Codex takes `ask`, and a bare `allow`, for a broken hook, and runs the call.
  replies: { deny: claude.replies.deny },
  settings: {
    projectFile: ".codex/hooks.json",
    user: { folder: ".codex", variable: "CODEX_HOME", file: "hooks.json" },
    events: ["PreToolUse", "PostToolUse", "UserPromptSubmit"],
    entry: claude.settings.entry,
    next: "Start Codex and trust the hooks with /hooks. Until then Codex skips them, and nothing is gated.",
  },
  runFields: ["session_id"],
  read(event) {
    const name = textIn(event, "hook_event_name");
    switch (name) {
      case "PreToolUse":
        return { type: "call", use: toolUseIn(event, tools) };
      case "PostToolUse": {
        const use = toolUseIn(event, tools);
        // The event for a command that failed looks like any other.
        return { type: "result", use, ok: use.kind === "shell" ? null : true, output: event.tool_response };
      }
      case "UserPromptSubmit":
        return promptIn(event);
      default:
        return otherEvent(name);
    }
  },
};
