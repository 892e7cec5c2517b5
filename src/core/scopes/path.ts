import { quote } from "../text.ts";
import { HOST_FOLDER } from "./host-settings.ts";
import { type PathOptions, pathBounds } from "./path-bounds.ts";
import { foldName, fullPath, isWindowsPath, tidy } from "./path-text.ts";
import type { ScopeCheck, ScopeContext } from "./scope.ts";

export { globProblem } from "./glob.ts";

const LEADING_VARIABLE = /^(?:\$\w+|\$\{\w+\}|%\w+%)(?:[\\/]|$)/;

export function pathScope(options: PathOptions, policyFolder: string): ScopeCheck {
  const bounds = pathBounds(options, policyFolder);
  return (value, context) => {
    if (typeof value !== "string") return { why: "is not a path", detail: quote(value) };
    const miss = bounds.check(value, context.cwd, context);
    if (miss) return miss;
    const isUnsafe = context.tool.mutates && bounds.isUnsafeToMove(value, context.cwd, context);
    if (isHostFolder(value, context) || (isUnsafe && bounds.holdsOwnFile(value, context.cwd, context))) {
      return { why: "holds Remit's own files", detail: quote(value), ...(options.own && { verdict: options.own }) };
    }
    if (isUnsafe) return { why: "is a folder that may hold excepted files; name a file in it", detail: quote(value) };
    const why = rewrittenByTools(value, context.cwd);
    return why ? { why, detail: quote(value) } : undefined;
  };
}

/** A tool that moves folders could swap a coding agent's settings without naming them. */
function isHostFolder(path: string, { cwd = "", ownFiles, tool }: ScopeContext): boolean {
  return tool.mutates && ownFiles.length > 0 && HOST_FOLDER.test(foldName(tidy(fullPath(path, cwd))));
}

/** File tools clean up what a model sends, and would then open another file than the one that was judged. */
function rewrittenByTools(path: string, cwd: string | undefined): string | undefined {
  if (/^[\s"']|[\s"'](?:\/\.?)*$/.test(path)) {
    return "starts or ends with a space or a quote, which some tools strip";
  }
  if (LEADING_VARIABLE.test(path)) return "starts with a variable, which only some tools expand; give the full path";
  if (fullPath(path, cwd ?? "").includes("\\")) return 'has a backslash, which some tools read as "/"';
  return undefined;
}

export function rootProblem(root: string): string | undefined {
  if (root.trim() !== root || root === "") return "A root cannot be empty, or start or end with a space.";
  if (root.startsWith("~") || LEADING_VARIABLE.test(root)) {
    return 'Remit does not expand "~" or variables. Write the full path, or one relative to the policy\'s folder.';
  }
  if (/[*?]/.test(root)) return "A root is a folder, not a glob: all that is under it is in scope.";
  if (root.includes("://") || root.includes("\0")) return "A root is a plain path.";
  if (root.startsWith("\\\\")) return "Network shares are not supported as roots.";
  if (root.includes("\\") && !isWindowsPath(root)) return 'Separate the folders of a root with "/".';
  return undefined;
}
