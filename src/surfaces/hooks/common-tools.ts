// The tools that are the same on every host, so that one policy serves them all.
import type { Json, JsonObject } from "../../core/json.ts";
import { textIn } from "./fields.ts";
import type { Kind, ToolUse } from "./host.ts";
import { filesInPatch, patchArguments } from "./patch.ts";
import { pathsReached, patternArguments } from "./patterns.ts";

export const COMMON_PREFIX = "coding.";

export const COMMON_TOOLS = {
  shell: "coding.shell",
  powershell: "coding.other",
  read: "coding.read",
  list: "coding.read",
  search: "coding.read",
  write: "coding.write",
  fetch: "coding.fetch",
  session: "coding.session",
  other: "coding.other",
} as const satisfies Record<Kind, string>;

/** Every host's spellings. All that a call has are judged, so it does not matter which one its tool reads. */
const PATH_ARGUMENTS = `file_path filePath path paths absolute_path notebook_path dir_path target_file target_notebook
  target_directory target_directories`.split(/\s+/);

export function commonArguments(use: ToolUse, kind: Kind): JsonObject {
  const { name: tool, input } = use;
  switch (kind) {
    case "shell":
      // Not the description: a model rewords it, and its retry would then need a new approval.
      return { command: input.command };
    case "read":
    case "write": {
      const patched = patchArguments(use).flatMap((key) => filesInPatch(textIn(input, key)));
      return { tool, input, paths: [...valuesOf(input, PATH_ARGUMENTS), ...patched] };
    }
    case "list":
    case "search":
      return { tool, input, paths: searchedPaths(use) };
    case "fetch":
      return { tool, input, urls: urlsIn(input) };
    default:
      return { tool, input };
  }
}

/** The folders that a search starts in. */
export function searchedFolders({ input }: ToolUse): Json[] {
  const folders = valuesOf(input, PATH_ARGUMENTS).filter((folder) => folder !== "");
  return folders.length > 0 ? folders : ["."];
}

function searchedPaths(use: ToolUse): Json[] {
  const folders = searchedFolders(use);
  const reached = valuesOf(use.input, patternArguments(use)).flatMap((pattern) =>
    // What is not text is passed on, for the schema or the scope to refuse.
    folders.flatMap((folder) =>
      typeof pattern === "string" && typeof folder === "string" ? pathsReached(pattern, folder) : pattern,
    ),
  );
  return [...new Set([...folders, ...reached])];
}

/** Gemini CLI fetches each word of its `prompt` that holds `://`. */
function urlsIn(input: JsonObject): Json[] {
  const urls = valuesOf(input, ["url", "urls"]);
  const words = urls.length === 0 && typeof input.prompt === "string" ? input.prompt.split(/\s+/) : [];
  return [...urls, ...words.filter((word) => word.includes("://"))];
}

function valuesOf(input: JsonObject, keys: readonly string[]): Json[] {
  return keys.flatMap((key) => input[key] ?? []);
}
