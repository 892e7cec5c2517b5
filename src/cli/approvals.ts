import type { Command } from "commander";
import { describeRequirement } from "../core/approval/approvers.ts";
import type { ListedAction } from "../core/approval/submit.ts";
import { formatDuration } from "../core/duration.ts";
import { shorten, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { examples, namedState, openGate, type SharedOptions } from "./options.ts";
import { colours, print, printJson } from "./output.ts";

interface Options extends SharedOptions {
  readonly all?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("list the actions that wait for an approver")
    .option("--all", "include those that are approved, rejected or from another policy, until they expire")
    .option("--json", "print each in full, as JSON")
    .addHelpText("after", examples("remit approvals --state remit.db"))
    .action(run);
}

async function run(options: Options): Promise<void> {
  if (namedState(options) === "memory") {
    throw new UserError(
      "No command can see what waits in another process's memory. There, approvals travel as tokens: " +
        "pipe the decision line to `remit approve --key FILE`. Otherwise give the gate's SQLite or PostgreSQL --state.",
    );
  }
  const gate = await openGate(options);
  const all = await gate.pendingActions().finally(() => gate.close());
  const actions = all.filter(({ status }) => options.all || status === "waiting");
  if (options.json) return printJson(actions);
  const colour = await colours();
  if (actions.length === 0) print(visible(`Nothing waits in ${gate.store.location}.`));
  for (const action of actions) {
    const call = `${action.tool} ${shorten(JSON.stringify(action.arguments), 200)}`;
    print(`${colour.bold(visible(action.id))}  ${visible(call)}\n  ${colour.dim(visible(standingOf(action)))}`);
  }
  const stale = all.filter(({ status }) => status === "stale").length;
  if (stale > 0 && !options.all) print(`${stale} more were opened under another policy. See --policy and --all.`);
}

function standingOf({ caller, run, status, requires, signed, expires }: ListedAction): string {
  return [
    `from ${JSON.stringify(caller)}${run === undefined ? "" : ` in run ${JSON.stringify(run)}`}`,
    status === "waiting" ? `needs ${requires.map(describeRequirement).join(", and ")}` : status,
    ...(signed.length > 0 ? [`signed by ${signed.join(", ")}`] : []),
    `${formatDuration(Date.parse(expires) - Date.now())} left`,
  ].join("; ");
}
