import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { counted } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { loadPolicy } from "../policy/load.ts";
import { type Status, worstOf } from "../review/eval/checks.ts";
import { compareRuns } from "../review/eval/compare.ts";
import { type EvalOptions, Evaluator, type TaskResult } from "../review/eval/evaluate.ts";
import { comparisonLines, junitSuites, taskLines } from "../review/eval/report.ts";
import { junitXml } from "../review/junit.ts";
import { callerOption, examples, namedState, policyFile, repeated, type SharedOptions } from "./options.ts";
import { colours, print, printJson } from "./output.ts";

interface Options extends SharedOptions, EvalOptions {
  readonly baseline?: string[];
  readonly failOnUnknown?: boolean;
  readonly json?: boolean;
  readonly junit?: string;
}

export function define(command: Command): void {
  command
    .description("replay an agent's transcripts against the policy, and check how it behaved")
    .argument("[transcript...]", "message logs, coding agents' sessions, Remit's logs, or folders of them")
    .option("--expect <path>", "expectations for every task, or a folder of them (default: NAME.expect.json beside)")
    .addOption(callerOption("the caller, where the expectations name none"))
    .option("--baseline <path>", "earlier runs: fail only if a task got worse (may be repeated)", repeated(String))
    .option("--fail-on-unknown", "also fail if a transcript cannot show what a check needs")
    .option("--json", "print the results as JSON")
    .option("--junit <file>", "also write them as JUnit XML")
    .addHelpText(
      "after",
      examples("remit eval runs/", "remit eval runs/new --baseline runs/old", "remit eval --state remit.db"),
    )
    .action(run);
}

async function run(paths: string[], options: Options): Promise<void> {
  const { baseline, failOnUnknown = false, json, junit } = options;
  const evaluator = new Evaluator(loadPolicy(policyFile(options)), options);
  const tasks = await (paths.length > 0 ? evaluator.files(paths) : evaluator.store(stateToRead(options)));
  const comparison = baseline && compareRuns(await evaluator.baseline(baseline, tasks), tasks);
  const summary = tally(tasks);
  const isFailed = (comparison?.worse.length ?? summary.fail) > 0 || (failOnUnknown && summary.unknown > 0);
  const result = isFailed ? "FAIL" : comparison ? "NO_WORSE" : worstOf(tasks).toUpperCase();
  if (isFailed) process.exitCode = 1;
  if (junit !== undefined) writeFileSync(junit, junitXml(junitSuites(tasks, failOnUnknown, comparison)));
  if (json) return printJson({ version: 1, eval: result, summary, tasks, comparison });

  const colour = await colours();
  for (const task of tasks) print(taskLines(task, colour).join("\n"));
  print(
    `${counted(tasks.length, "task")}. Checks: ${summary.pass} passed, ${summary.fail} failed, ${summary.unknown} unknown.`,
  );
  if (comparison) print(comparisonLines(comparison, colour).join("\n"));
  print(`eval=${result}`);
}

function stateToRead(options: Options): string {
  const state = namedState(options);
  if (state === undefined) {
    throw new UserError("Name a transcript, a folder of them, or the --state whose log to check.");
  }
  return state;
}

function tally(tasks: readonly TaskResult[]): Record<Status, number> {
  const summary = { pass: 0, fail: 0, unknown: 0 };
  for (const { status } of tasks.flatMap(({ checks }) => checks)) summary[status]++;
  return summary;
}
