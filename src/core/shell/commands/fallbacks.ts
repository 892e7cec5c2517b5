// `yarn run` and `bun run` run a program if the project has no script of that name. Its scripts are not read.
import type { Field } from "../field.ts";
import type { Cwd } from "../files/files.ts";
import type { Line } from "../line.ts";
import { programOf } from "../programs/table.ts";
import type { Call } from "./call.ts";
import { isInstalled } from "./packages.ts";

const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/usr/sbin", "/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

/** The commands that a call would run in the place of a missing script. */
export function fallbacksOf(call: Call, cwd: Cwd, { files, rules }: Line): Field[][] {
  const { fallsBack } = call.program;
  if (fallsBack === undefined) return [];
  const isOnSystem = (name: string) =>
    rules.knows(name) || SYSTEM_FOLDERS.some((folder) => files.has(`${folder}/${name}`, cwd));
  const isProgram = (name: string) =>
    programOf(name)?.packaged || isInstalled(name, cwd, files) || (fallsBack === "any" && isOnSystem(name));
  const operands = call.operands.slice(call.subcommands);
  const candidates = operands.slice(0, operands.findIndex(({ doubtful }) => !doubtful) + 1 || undefined);
  return candidates
    .filter(({ field }) => /^\w[\w.+-]*$/.test(field.text) && isProgram(field.text))
    .map(({ field }) => call.words.slice(call.words.indexOf(field)))
    .filter((words) => !isHarmlessNamesake(words));
}

/** Common names for scripts. The system's programs of these names would do nothing with these words. */
function isHarmlessNamesake([name, ...rest]: readonly Field[]): boolean {
  return (
    name?.text === "test" ||
    (/^(watch|fmt)$/.test(name?.text ?? "") && rest.every(({ text }) => /^-[\w-]+$/.test(text)))
  );
}
