import type { Command } from "commander";
import { visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { isPostgres } from "../store/open.ts";
import { examples, type SharedOptions, sharedState } from "./options.ts";
import { print, printJson } from "./output.ts";

interface Options extends SharedOptions {
  readonly to: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("move a SQLite state into PostgreSQL")
    .addHelpText("afterAll", examples("remit state move --state remit.db --to postgres://remit@localhost/remit"))
    .command("move")
    .description("move approvals, budgets, runs and the log; the file takes no decisions afterwards")
    .requiredOption("--to <url>", "an unused postgres:// database")
    .option("--json", "print the counts as JSON")
    .configureHelp({ showGlobalOptions: true })
    .action((_, move: Command) => run(move.optsWithGlobals()));
}

async function run(options: Options): Promise<void> {
  const from = sharedState(options);
  if (from === "memory" || isPostgres(from)) throw new UserError("--state must name the SQLite file to move.");
  if (!isPostgres(options.to)) throw new UserError("--to must be a postgres:// URL.");
  const moved = await (await import("../store/move.ts")).moveState(from, options.to);
  if (options.json) return printJson(moved);
  print(visible(`Moved ${moved.from} to ${moved.to}.`));
  print(`Entries: ${moved.entries}. Calls: ${moved.calls}. Audit records: ${moved.records}.`);
  print("The file takes no more decisions. Start your gates with the new --state.");
}
