import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { quote, visible } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { git } from "../../gate/run-git.ts";
import { PolicyError } from "../../policy/diagnostics.ts";
import { type LoadedPolicy, loadPolicy, policyFromText } from "../../policy/load.ts";
import { lockPathOf, sharedLockPathOf } from "../../policy/lock.ts";
import { readTextFile } from "../../policy/text-file.ts";

/** Loads a file, a folder's policy, `REV:path`, or the file at `policyPath` as it was in a revision. */
export function loadVersion(name: string, policyPath: string): LoadedPolicy {
  if (existsSync(name)) {
    return loadPolicy(statSync(name).isDirectory() && !isRevision(name, ".") ? join(name, "policy.json") : name);
  }
  const colon = name.indexOf(":");
  const [revision, path] = colon < 0 ? [name, undefined] : [name.slice(0, colon), name.slice(colon + 1)];
  const folder = path === undefined ? existingFolder(resolve(policyPath)) : process.cwd();
  const tree = treeOf(revision, folder);
  if (tree === undefined) throw new UserError(`${quote(name)} is neither a file nor a git revision.`);
  // As in git, a path starts at the top of the repository unless it starts with a dot segment.
  const top = resolve(folder, git(folder, "rev-parse", "--show-cdup")?.toString().trim() ?? "");
  const file = path === undefined ? resolve(policyPath) : resolve(/^\.\.?\//.test(path) ? folder : top, path);
  const read = (each: string) =>
    git(folder, "cat-file", "blob", `${tree}:./${relative(folder, each).replaceAll(sep, "/")}`);
  return loadCopy(file, `${revision}:${relative(top, file)}`, read);
}

/** The policy stays at `file` for its relative roots, and takes its lock from among the copies. */
function loadCopy(file: string, shownAs: string, read: (path: string) => Buffer | undefined): LoadedPolicy {
  const copies = mkdtempSync(join(tmpdir(), "remit-diff-"));
  try {
    for (const path of [file, lockPathOf(file), sharedLockPathOf(file)]) {
      const bytes = read(path);
      if (bytes !== undefined) writeFileSync(join(copies, basename(path)), bytes);
      else if (path === file) throw new UserError(visible(`Cannot read the policy ${shownAs}: there is no such file.`));
    }
    const copy = join(copies, basename(file));
    return { ...policyFromText(readTextFile(copy, "policy"), file, copy), file: shownAs };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    throw new PolicyError(error.diagnostics.map((diagnostic) => ({ ...diagnostic, file: shownAs })));
  } finally {
    rmSync(copies, { recursive: true, force: true });
  }
}

function existingFolder(path: string): string {
  const folder = dirname(path);
  return existsSync(folder) || folder === path ? folder : existingFolder(folder);
}

const isRevision = (name: string, folder: string) => treeOf(name, folder) !== undefined;

function treeOf(revision: string, folder: string): string | undefined {
  if (revision === "" || revision.startsWith("-") || revision.includes("\0")) return undefined;
  const tree = git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{tree}`)
    ?.toString()
    .trim();
  return tree !== undefined && /^[\da-f]+$/.test(tree) ? tree : undefined;
}
