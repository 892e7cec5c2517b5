import { existsSync, linkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { randomHex } from "../core/crypto.ts";
import { UserError } from "../core/user-error.ts";
import { causeOf, makeFolder, readTextFile } from "../policy/text-file.ts";
import { stateFolder } from "../store/default-path.ts";

export interface SecretKind {
  /** For messages, such as "service token". */
  readonly what: string;
  /** The environment variable that may hold it. */
  readonly variable: string;
  /** Its file in the user's state folder. */
  readonly defaultName: string;
  make(): string;
}

interface Secret {
  readonly text: string;
  /** Says where it is kept, and not what it is. */
  readonly notice: string;
  /** Its file, which no path scope may reach. */
  readonly files: readonly string[];
}

const SOUND = /^[!-~]{16,}$/;

/** From the named file, or else the variable, or else the default file. A file that is missing is made. */
export function loadSecret({ what, variable, defaultName, make }: SecretKind, named: string | undefined): Secret {
  const checked = (text: string, place: string): string => {
    if (SOUND.test(text.trim())) return text.trim();
    throw new UserError(`The ${what} in ${place} must be one line of at least 16 ASCII characters, with no space.`);
  };
  const given = process.env[variable];
  if (named === undefined && given) {
    return { text: checked(given, `$${variable}`), notice: `The ${what} is in $${variable}`, files: [] };
  }
  const file = resolve(named ?? resolve(stateFolder(), defaultName));
  const isNew = !existsSync(file);
  const advice =
    named === undefined ? ` Set $${variable}, or give Remit a writable state folder, such as a volume.` : "";
  if (isNew) create(file, make(), what, advice);
  const text = checked(readTextFile(file, what), file);
  // A group may read it, since that is how an orchestrator shares a mounted secret.
  if (process.platform !== "win32" && (statSync(file).mode & 0o027) !== 0) {
    throw new UserError(`Other users can read or change the ${what} ${file}. Run \`chmod 600\` on it.`);
  }
  return { text, notice: isNew ? `Made a ${what} in ${file}` : `The ${what} is in ${file}`, files: [file] };
}

/** The file appears whole, so that of several processes which start at once all read the same secret. */
function create(file: string, text: string, what: string, advice: string): void {
  const draft = `${file}.${randomHex(8)}`;
  try {
    makeFolder(dirname(file), 0o700);
    writeFileSync(draft, `${text}\n`, { flag: "wx", mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw new UserError(`Cannot write the ${what} ${file}: ${causeOf(error)}.${advice}`);
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}
