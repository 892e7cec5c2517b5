import { existsSync, readFileSync } from "node:fs";
import type { Command } from "commander";
import { AuditReader } from "../audit/reader.ts";
import { type AuditRecord, parseRecord } from "../audit/record.ts";
import type { Caller } from "../core/request.ts";
import { UserError } from "../core/user-error.ts";
import { Gate } from "../gate/gate.ts";
import { loadPolicy } from "../policy/load.ts";
import { type Explanation, explainer } from "../review/explain/explain.ts";
import { explainRecord, findDecision } from "../review/explain/logged.ts";
import { formatExplanation } from "../review/explain/report.ts";
import { isPostgres, openStore } from "../store/open.ts";
import { openLog } from "../store/open-log.ts";
import { readJson } from "../wire/json.ts";
import { MAX_LINE_BYTES, Unreadable } from "../wire/limits.ts";
import { type Line, LineSplitter, textOf } from "../wire/lines.ts";
import { requestFromLine } from "../wire/request.ts";
import { blockingInput } from "./input.ts";
import { callerOption, examples, policyFile, type SharedOptions, sharedState } from "./options.ts";
import { colours, isTerminal, print, printJson, warn } from "./output.ts";

interface Options extends SharedOptions {
  readonly caller?: Caller;
  readonly audit?: string;
  readonly json?: boolean;
}

const NOTHING_GIVEN = "Give a request as JSON, as an argument or on standard input, or name a logged decision.";

export function define(command: Command): void {
  command
    .description("show each check that a request goes through, and what would have to change; spends nothing")
    .argument(
      "[request]",
      "a request as JSON or a .json file, or a logged decision's execution id or record number; - is stdin",
      "-",
    )
    .addOption(callerOption("the caller; the request must then name none"))
    .option("--audit <file>", "look for a logged decision in this file (default: the log in the state)")
    .option("--json", "print the trace as JSON")
    .addHelpText(
      "after",
      examples(`remit explain '{"tool":"restart_service","arguments":{"service":"api"}}'`, "remit explain x12"),
    )
    .action(run);
}

async function run(given: string, options: Options): Promise<void> {
  const loaded = loadPolicy(policyFile(options));
  const state = sharedState(options);
  const colour = await colours();
  let shown = 0;
  const show = (explanation: Explanation) =>
    options.json
      ? printJson({ version: 1, ...explanation })
      : print(`${shown++ > 0 ? "\n" : ""}${formatExplanation(explanation, colour)}`);
  const lines = requestLines(given);
  if (lines === undefined) return show(explainRecord(loaded, await logged(given, options.audit, state)));

  // Explaining must not leave a database behind.
  const exists = state === "memory" || isPostgres(state) || existsSync(state);
  if (!exists && loaded.policy.needsState) warn("There is no state yet, so budgets and runs are taken to be empty.");
  const gate = new Gate(loaded.policy, await openStore(exists ? state : "memory", { mustExist: true }));
  try {
    const explain = explainer(loaded, gate);
    for (const line of lines) {
      const record = typeof line === "string" ? parseRecord(line) : undefined;
      show(record ? explainRecord(loaded, record) : await explain(requestFromLine(line, options.caller)));
    }
  } finally {
    await gate.close();
  }
}

async function logged(name: string, file: string | undefined, state: string): Promise<AuditRecord> {
  const reader = new AuditReader(await openLog(file === undefined ? { state } : { file }));
  try {
    return await findDecision(reader, name);
  } finally {
    await reader.close();
  }
}

/** Undefined if `given` is no request, and so names a logged decision. */
function requestLines(given: string): (string | Unreadable)[] | undefined {
  if (given.trimStart().startsWith("{")) return [given];
  if (/\.(ndjson|jsonl?)$/i.test(given)) return linesIn([readFileSync(given)]);
  if (given === "-" && isTerminal(0)) throw new UserError(NOTHING_GIVEN);
  return given === "-" ? linesIn(blockingInput()) : undefined;
}

/** One request to a line, or a single one that is laid out over many. */
function linesIn(chunks: Iterable<Buffer>): (string | Unreadable)[] {
  const splitter = new LineSplitter(MAX_LINE_BYTES);
  const lines: (string | Unreadable)[] = [];
  const keep = (line: Line) => lines.push(line instanceof Unreadable ? line : textOf(line));
  for (const chunk of chunks) splitter.push(chunk).forEach(keep);
  splitter.end().forEach(keep);
  if (lines.length === 0) throw new UserError(NOTHING_GIVEN);
  const whole = lines.every((line) => typeof line === "string") ? lines.join("\n") : undefined;
  return whole === undefined || readJson(whole) instanceof Unreadable ? lines : [whole];
}
