// Given two paths that are not both in its repository, `git diff` acts as if it had `--no-index`.
import { repositoryOf } from "../../disk.ts";
import { below, isAbsolute, tidy } from "../../scopes/path-text.ts";
import { resolveLinks } from "../../scopes/resolve-links.ts";
import type { Miss } from "../../scopes/scope.ts";
import { type Field, isSingle, UNKNOWN } from "../field.ts";
import { type Cwd, type Files, strictestOf } from "../files/files.ts";
import { judgeTree } from "../files/folders.ts";

/** Stands for the repository's top. No path can spell it, so one that climbs out never comes back. */
const TOP = `/${UNKNOWN}`;

export function judgeCompared(operands: readonly Field[], cwd: Cwd, files: Files): Miss | undefined {
  const mayBeTwo = operands.length > 1 || !operands.every(isSingle);
  if (!mayBeTwo || operands.every(({ text }) => isInRepository(text, cwd, files))) return undefined;
  return strictestOf(operands, (field) => judgeTree(field, cwd, {}, files));
}

function isInRepository(path: string, cwd: Cwd, { disk }: Files): boolean {
  const staysInside = (from: string) => below(TOP, tidy(`${TOP}/${from}/${path}`)) !== undefined;
  if (disk === undefined || cwd === undefined) return !isAbsolute(path) && staysInside(".");
  const here = resolveLinks(disk, cwd);
  const repository = repositoryOf(here, disk);
  if (repository === undefined) return false;
  if (!isAbsolute(path)) return staysInside(below(repository, here) ?? ".");
  return below(here === repository ? cwd : repository, tidy(path)) !== undefined;
}
