import { asText, isList, isObject, type Json, type JsonObject, member } from "../../../core/json.ts";
import { fullPath, isAbsolute } from "../../../core/scopes/path-text.ts";
import { UserError } from "../../../core/user-error.ts";
import { realDisk } from "../../../gate/real-disk.ts";
import { foldersIn, mcpName, otherEvent, textIn, textsIn, toolUseIn } from "../fields.ts";
import { type Host, type Search, type ToolUse, toolTable } from "../host.ts";
import { filesUnder } from "../patterns.ts";

const tools = toolTable({
  shell: "run_shell_command",
  read: "read_file",
  list: "glob list_directory",
  search: "grep_search search_file_content read_many_files",
  write: "write_file replace",
  fetch: "web_fetch",
  session: `write_todos update_topic ask_user enter_plan_mode exit_plan_mode activate_skill invoke_agent complete_task
    get_internal_docs list_background_processes read_background_output list_mcp_resources tracker_create_task
    tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`,
  other: "google_web_search save_memory read_mcp_resource",
});

/** Gemini adds the text of each `@file` to the prompt, after this line. */
const ATTACHMENTS = "--- Content from referenced files ---";

function useIn(event: JsonObject): ToolUse {
  const use = toolUseIn(event, tools);
  const mcp = event.mcp_context;
  if (!isObject(mcp)) return use;
  return { ...use, kind: undefined, names: [mcpName(textIn(mcp, "server_name"), textIn(mcp, "tool_name")), use.name] };
}

const WRAPPER = /^\s*(?:\S*\/)?(?:ba|z)?sh\s+-c\s+/i;
const PLAINLY_QUOTED = /^(?:'([^']*)'|"([^"\\$`]*)")[ \t\n]*$/;

/**
 * Gemini trims a line and takes `bash -c` off it, by rules that are not a shell's. So `bash -c cat .env`, which gives
 * `cat` no file, runs as `cat .env`.
 */
function runsAsWritten(line: string): boolean {
  const edges = line.slice(0, line.length - line.trimStart().length) + line.slice(line.trimEnd().length);
  if (/[^ \t\n]/.test(edges)) return false;
  if (!WRAPPER.test(line)) return true;
  const [, single, script = single] = PLAINLY_QUOTED.exec(line.replace(WRAPPER, "")) ?? [];
  return script !== undefined && runsAsWritten(script);
}

function callIn(event: JsonObject): ToolUse {
  const use = useIn(event);
  const { command } = use.input;
  if (use.kind !== "shell" || typeof command !== "string" || runsAsWritten(command)) return use;
  throw new UserError(
    "Gemini CLI would change this line before it runs. Give the command itself, with no `bash -c` and no odd white space around it.",
  );
}

function outputIn(content: Json | undefined): Json | undefined {
  const text = isList(content) && content.length === 1 ? member(content[0], "text") : content;
  return typeof text === "string" ? text.replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, "") : content;
}

/** Its file tools decode `%2e` on each of several passes over a path. */
function decodings(path: string, passes = 4): string[] {
  try {
    const decoded = decodeURIComponent(path);
    return decoded === path || passes === 0 ? [path] : [path, ...decodings(decoded, passes - 1)];
  } catch {
    return [path];
  }
}

/** Given a relative path that is not there, `replace` edits a file whose path ends with it. */
function filesEndingWith(path: string, cwd: string | undefined): string[] {
  if (cwd === undefined || isAbsolute(path) || realDisk.inspect(fullPath(path, cwd))) return [];
  return filesUnder(cwd).filter((found) => found.endsWith(path));
}

/** A glob from its first segment that has a wildcard. */
const WILD_PART = /(?<=^|\/)[^/]*[*?[{(\\].*/s;

/** Escapes, sets and counts that mean the same to JavaScript and to Git. */
const PLAIN_PIECE = /\\[^\d<>'`]|\[(?!\^?\])(?:a-z|A-Z|0-9|[^[\]-])+-?(?<!\\)\]|\{\d\d?(?:,\d{0,2})?\}/g;

/** A leading dash makes a flag of the pattern. */
function gitMayRefuse(pattern: string): boolean {
  return /^-|[\\[{\p{Cc}]|[(*+?]\?|(?:^|[(|])(?:[|)]|$)/u.test(pattern.replace(PLAIN_PIECE, "x"));
}

/** It tries ripgrep or `git grep`. If Git fails, it tries means that know no ignore file, and follow links. */
function search({ name, input }: ToolUse): Search {
  if (name === "read_many_files") {
    const patterns = textsIn(input, "include");
    const globs = patterns.map((pattern) => WILD_PART.exec(pattern)?.[0] ?? "*");
    const folders = patterns.map((pattern) => pattern.replace(WILD_PART, "") || ".");
    const readsIgnored = member(input.file_filtering_options, "respect_git_ignore") === false;
    return { engine: "other", folders, globs, readsIgnored, follows: true };
  }
  const pattern = asText(input.pattern);
  const folders = foldersIn(input, "dir_path").flatMap((folder) => decodings(folder));
  const globs = pattern.startsWith("-") ? [] : textsIn(input, "include_pattern");
  // Git lets a filter lead out of the folder.
  const leaves = globs.some((glob) => /^[/:]|\.\./.test(glob));
  const fallsBack = leaves || gitMayRefuse(pattern);
  const readsIgnored = fallsBack || Boolean(input.no_ignore);
  return { engine: "other", folders: leaves ? [...folders, "."] : folders, globs, readsIgnored, follows: fallsBack };
}

export const gemini: Host = {
  name: "gemini",
  title: "Gemini CLI",
  tools,
  replies: { deny: (reason) => ({ decision: "deny", reason }) },
  settings: {
    projectFile: ".gemini/settings.json",
    user: { folder: ".gemini", home: "GEMINI_CLI_HOME", file: "settings.json" },
    events: ["BeforeTool", "AfterTool", "BeforeAgent"],
    entry: (command, seconds) => ({
      matcher: "*",
      hooks: [{ type: "command", name: "remit", command, timeout: seconds * 1000 }],
    }),
    next: "Start Gemini CLI again. It runs a project's hooks only in a folder that you trust.",
  },
  runFields: ["session_id"],
  read(event) {
    const name = textIn(event, "hook_event_name");
    switch (name) {
      case "BeforeTool":
        return { type: "call", use: callIn(event) };
      case "AfterTool": {
        const output = outputIn(member(event.tool_response, "llmContent"));
        return { type: "result", use: useIn(event), ok: !member(event.tool_response, "error"), output };
      }
      case "BeforeAgent":
        return { type: "prompt", text: textIn(event, "prompt").split(ATTACHMENTS, 1)[0] ?? "" };
      default:
        return otherEvent(name);
    }
  },
  search,
  otherReadings(path, { name, cwd }) {
    const spellings = [path, path.replace(/^@[\\/]*(?=.)/, "")].flatMap((spelling) => decodings(spelling));
    const guesses = name === "replace" ? [...new Set(spellings)].flatMap((each) => filesEndingWith(each, cwd)) : [];
    return [...spellings, ...guesses];
  },
};
