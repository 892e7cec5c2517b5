import { isList, type JsonObject } from "../../../core/json.ts";
import { foldersIn, mcpName, optionalTextIn, otherEvent, textIn, textsIn, toolUseIn } from "../fields.ts";
import { type Host, type ToolUse, toolTable } from "../host.ts";

const tools = toolTable({
  shell: "Shell",
  read: "Read",
  list: "Glob LS List ReadLints",
  search: "Grep SemanticSearch",
  write: "Write Edit StrReplace Delete EditNotebook ApplyPatch",
  fetch: "WebFetch",
  session: "Task TodoWrite AskQuestion CreatePlan SwitchMode Await ListMcpResources",
  other: "WebSearch FetchMcpResource",
});

/** `cwd` may be missing or empty. With several roots there is no telling which one is meant. */
function useIn(event: JsonObject): ToolUse {
  const roots = isList(event.workspace_roots) ? event.workspace_roots : [];
  return toolUseIn({ ...event, cwd: event.cwd || (roots.length === 1 ? roots[0] : undefined) }, tools);
}

function mcpUseIn(event: JsonObject): ToolUse {
  const use = useIn(event);
  const server = optionalTextIn(event, "mcp_server_name");
  const names = [...(server ? [mcpName(server, use.name)] : []), `MCP:${use.name}`];
  // A server's tool must not pass for the built-in of the same name.
  return { ...use, kind: undefined, names: tools.has(use.name) ? names : [...names, use.name] };
}

export const cursor: Host = {
  name: "cursor",
  title: "Cursor",
  tools,
  // With `failClosed`, Cursor takes silence for a failure.
  replies: {
    pass: { permission: "allow" },
    heard: { continue: true },
    deny: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  },
  settings: {
    projectFile: ".cursor/hooks.json",
    user: { folder: ".cursor", file: "hooks.json" },
    header: { version: 1 },
    events: ["preToolUse", "postToolUse", "postToolUseFailure", "beforeSubmitPrompt"],
    entry: (command, timeout) => ({ command, timeout, failClosed: true }),
    next: "Start Cursor again.",
  },
  runFields: ["conversation_id", "session_id"],
  read(event) {
    const name = textIn(event, "hook_event_name");
    switch (name) {
      case "preToolUse":
        return { type: "call", use: useIn(event) };
      case "beforeShellExecution":
        return { type: "call", use: useIn({ ...event, tool_name: "Shell", tool_input: { command: event.command } }) };
      case "beforeReadFile":
        return {
          type: "call",
          use: useIn({ ...event, tool_name: "Read", tool_input: { file_path: event.file_path } }),
        };
      case "beforeMCPExecution":
        return { type: "call", use: mcpUseIn(event) };
      case "postToolUse":
        return { type: "result", use: useIn(event), ok: true, output: event.tool_output };
      case "postToolUseFailure":
        return { type: "result", use: useIn(event), ok: false, output: undefined };
      case "beforeSubmitPrompt":
        return { type: "prompt", text: textIn(event, "prompt") };
      default:
        return otherEvent(name);
    }
  },
  search: ({ name, input }) =>
    name === "Grep"
      ? { engine: "ripgrep", folders: foldersIn(input, "path"), globs: textsIn(input, "glob") }
      : { engine: "other", folders: foldersIn(input, "target_directories"), globs: [] },
};
