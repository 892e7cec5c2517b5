import type { JsonObject } from "../../core/json.ts";
import type { Policy } from "../../core/policy.ts";
import { fullPath, isAbsolute } from "../../core/scopes/path-text.ts";
import { UserError } from "../../core/user-error.ts";
import { COMMON_PREFIX, COMMON_TOOLS, commonArguments } from "./common-tools.ts";
import { optionalTextIn } from "./fields.ts";
import type { Host, Kind, ToolUse } from "./host.ts";
import { patchInShell } from "./patch.ts";

/** The call that the policy judges in place of the host's. */
export interface Route {
  /** The host's call, in the folder where it will run. */
  readonly use: ToolUse;
  readonly tool: string;
  readonly isCommon: boolean;
  arguments(): JsonObject;
}

const FOLDER_ARGUMENTS = ["dir_path", "directory", "working_directory", "workdir", "cwd"];

/** Tools that can do one another's work. */
const FAMILIES: readonly (readonly Kind[])[] = [["shell", "powershell"], ["read", "list", "search"], ["write"]];

/** A name in the policy wins, whatever the policy says of it. Only a built-in without one becomes a common tool. */
export function routeOf(policy: Policy, host: Host, given: ToolUse): Route {
  if (given.name.startsWith(COMMON_PREFIX)) throw new UserError(`No tool of a host may be named "${COMMON_PREFIX}…".`);
  const use = asItRuns(host, given);
  const { kind, name, names, input } = use;
  const named = names.find((each) => policy.tools.has(each));
  const common = named === undefined && kind !== undefined ? commonTool(policy, host, kind) : undefined;
  if (common === undefined || kind === undefined) {
    return { use, tool: named ?? name, isCommon: false, arguments: () => input };
  }
  const patch = host.name === "codex" && kind === "shell" ? patchUse(use) : undefined;
  if (patch !== undefined) return routeOf(policy, host, patch);
  return { use, tool: common, isCommon: true, arguments: () => commonArguments(use, kind) };
}

/** Whoever writes their own `Write` does not mean `Edit` to get round it, so one name speaks for its whole family. */
function commonTool(policy: Policy, host: Host, kind: Kind): string | undefined {
  const family = FAMILIES.find((kinds) => kinds.includes(kind)) ?? [];
  const isTaken = [...host.tools].some(([name, its]) => family.includes(its) && policy.tools.has(name));
  return isTaken || !policy.tools.has(COMMON_TOOLS[kind]) ? undefined : COMMON_TOOLS[kind];
}

function asItRuns(host: Host, use: ToolUse): ToolUse {
  if (use.kind !== "shell") return use;
  const folders = new Set(FOLDER_ARGUMENTS.flatMap((key) => optionalTextIn(use.input, key) ?? []));
  if (folders.size > 1) throw new UserError("The call names more than one working directory.");
  const [folder] = folders;
  // On Windows only Claude Code's shell is Bash.
  const kind = process.platform === "win32" && host.name !== "claude" ? "powershell" : "shell";
  return { ...use, kind, cwd: folderFrom(use.cwd, folder) };
}

function folderFrom(cwd: string | undefined, folder: string | undefined): string | undefined {
  if (folder === undefined) return cwd;
  if (/^[~$\s]|\s$/.test(folder) || (cwd === undefined && !isAbsolute(folder))) {
    throw new UserError("Give the working directory as a full path.");
  }
  return fullPath(folder, cwd ?? "");
}

function patchUse(use: ToolUse): ToolUse | undefined {
  const found = typeof use.input.command === "string" ? patchInShell(use.input.command) : undefined;
  if (found === undefined) return undefined;
  const name = "apply_patch";
  const cwd = folderFrom(use.cwd, found.folder);
  return { name, names: [name], kind: "write", input: { command: found.patch }, id: use.id, cwd };
}
