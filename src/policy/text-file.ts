import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { randomHex } from "../core/crypto.ts";
import { codeOf, messageOf } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";

const MAX_BYTES = 64 * 1024 * 1024;
const BOM = "\ufeff";

/** A file that a user named, as text without its byte order mark. `what` says what it is, for messages. */
export function readTextFile(path: string, what: string): string {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is larger than 64 MiB");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    // An MCP client or a container picks the working folder, and the user may not know which.
    const where = codeOf(error) === "ENOENT" && !isAbsolute(path) ? ` in ${process.cwd()}` : "";
    throw new UserError(`Cannot read the ${what} ${path}: ${causeOf(error)}${where}.`, { cause: error });
  }
}

/** Writes in one step, so that a running reader never sees half a file. A link, the mode and a byte order mark stay. */
export function saveTextFile(path: string, text: string): void {
  const exists = existsSync(path);
  const real = exists ? realpathSync(path) : path;
  const mark = exists && readFileSync(real, "utf8").startsWith(BOM) ? BOM : "";
  const draft = `${real}.${randomHex(8)}.tmp`;
  try {
    makeFolder(dirname(real));
    writeFileSync(draft, mark + text, { flag: "wx", flush: true, ...(exists && { mode: statSync(real).mode }) });
    renameSync(draft, real);
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${causeOf(error)}.`, { cause: error });
  }
}

/** Makes a folder and those above it. Node's own `recursive` reports a read-only disk as a missing file. */
export function makeFolder(folder: string, mode = 0o777): void {
  if (existsSync(folder) || dirname(folder) === folder) return;
  makeFolder(dirname(folder), mode);
  try {
    mkdirSync(folder, { mode });
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  EROFS: "the file system is read-only",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

export function causeOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
}
