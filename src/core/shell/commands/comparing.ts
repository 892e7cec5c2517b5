import { repositoryOf } from "../../disk.ts";
import { resolveLinks } from "../../scopes/resolve-links.ts";
import { type Field, isSingle } from "../field.ts";
import type { Cwd, Files } from "../files/files.ts";

/** Whether `git diff` may act as if given `--no-index`, as it does for two paths that are not both in its repository. */
export function comparesFolders(operands: readonly Field[], cwd: Cwd, { disk }: Files): boolean {
  if (operands.length < 2 && operands.every(isSingle)) return false;
  if (operands.some(({ text }) => /^\/|(^|\/)\.\.(\/|$)/.test(text))) return true;
  return disk !== undefined && cwd !== undefined && repositoryOf(resolveLinks(disk, cwd), disk) === undefined;
}
