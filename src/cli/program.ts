import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { UserError } from "../core/user-error.ts";
import { commandFirst } from "./command-first.ts";
import { addSharedOptions, examples } from "./options.ts";
import { ClosedPipe, warn, write } from "./output.ts";

/** Each file adds its description, options and action to the command that it is given. */
export type Commands = Record<string, () => Promise<{ define(command: Command): void }>>;

const BAD_USAGE = 2;

async function run(commands: Commands, given: readonly string[]): Promise<void> {
  const words = commandFirst(given);
  const program = new Command("remit")
    .description("The policy gate between an AI agent and its tools. On a pipe, `remit` alone is `remit decide`.")
    .version(version)
    .exitOverride()
    .configureOutput({ writeOut: (text) => write(text), writeErr: (text) => warn(text.trimEnd()) })
    .addHelpText("after", examples("remit init", "remit < fixtures/requests.ndjson", "remit verify"));
  // Only help, completion and a misspelt command need every file.
  const [first = ""] = words;
  for (const [name, load] of Object.entries(commands)) {
    if (name !== first && first !== "completion" && Object.hasOwn(commands, first)) continue;
    const command = program.command(name);
    (await load()).define(command);
    addSharedOptions(command);
  }
  await program.parseAsync(words, { from: "user" });
}

function exitCodeFor(error: unknown): number {
  if (error instanceof ClosedPipe) return Number(process.exitCode ?? 0);
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  // A system error, such as a folder that cannot be written, says all there is to say. Anything else is a bug.
  const isPlain = error instanceof UserError || (error instanceof Error && "syscall" in error);
  warn(isPlain ? error.message : `Remit failed unexpectedly. Please report this:\n${(error as Error)?.stack ?? error}`);
  return BAD_USAGE;
}

/** Runs the command that the process's arguments name. */
export function runProgram(commands: Commands): void {
  run(commands, process.argv.slice(2)).catch(exitWith);
}

export function exitWith(error: unknown): never {
  let code = BAD_USAGE;
  try {
    code = exitCodeFor(error);
  } finally {
    process.exit(code);
  }
}
