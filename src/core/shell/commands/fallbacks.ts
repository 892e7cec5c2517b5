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

  function mayBeProgram(name: string, rest: readonly Field[]): boolean {
    if (!/^\w[\w.+-]*$/.test(name) || isHarmlessNamesake(name, rest)) return false;
    // A script is often named after the one tool that it runs, as `storybook` is.
    if (isInstalled(name, cwd, files)) return rest.length > 0 || rules.restrictions(name).length > 0;
    if (fallsBack === "installed") return programOf(name)?.packaged === true;
    return rules.knows(name) || SYSTEM_FOLDERS.some((folder) => files.has(`${folder}/${name}`, cwd));
  }

  const operands = call.operands.slice(call.subcommands);
  const candidates = operands.slice(0, operands.findIndex(({ doubtful }) => !doubtful) + 1 || undefined);
  return candidates
    .map(({ field }) => call.words.slice(call.words.indexOf(field)))
    .filter(([name, ...rest]) => name !== undefined && mayBeProgram(name.text, rest));
}

/** Common names for scripts. The system's programs of these names would do no harm with these words. */
function isHarmlessNamesake(name: string, rest: readonly Field[]): boolean {
  if (name === "test") return true;
  return /^(watch|fmt|sync|reset|link|install)$/.test(name) && rest.every(({ text }) => /^-[\w-]+$/.test(text));
}
