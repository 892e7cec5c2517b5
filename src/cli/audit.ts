import { type Command, InvalidArgumentError, Option } from "commander";
import { formatFault, formatRecord, type Paint, Timeline } from "../audit/format.ts";
import { formatHeads, parseHeads } from "../audit/head.ts";
import { pruneLog } from "../audit/prune.ts";
import { type AuditFilter, AuditReader } from "../audit/reader.ts";
import type { LogSource } from "../audit/source.ts";
import { verifyLog } from "../audit/verify.ts";
import { DURATION, parseDuration } from "../core/duration.ts";
import type { Caller } from "../core/request.ts";
import { counted, messageOf, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { openLog } from "../store/open-log.ts";
import { examples, parseCaller, parseCount, type SharedOptions, sharedState } from "./options.ts";
import { ClosedPipe, colours, fail, isTerminal, print, printJson, warn } from "./output.ts";

interface Options extends SharedOptions, Omit<AuditFilter, "caller"> {
  readonly caller?: Caller;
  readonly audit?: string;
  readonly json?: boolean;
  readonly follow?: boolean;
  readonly limit?: number;
  readonly head?: string;
  readonly before?: number;
  readonly keep?: number;
  readonly force?: boolean;
}

const FOR_EVERY_SUBCOMMAND = ["audit", "json", "policy", "state"];
const FILE = "a file that --audit wrote (default: the log in the state)";
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function define(command: Command): void {
  command
    .description("read the audit log, check its chain, or prune it")
    .argument("[file]", FILE)
    .option("--audit <file>", "the same as giving the file")
    .option("--run <name>", "one run, as a timeline")
    .option("--caller <id>", "one caller, by id or as JSON", readCaller)
    .option("--tenant <name>", "one tenant")
    .option("--tool <name>", "one tool")
    .addOption(new Option("--decision <verdict>", "one verdict").choices(["allow", "needs_approval", "deny"]))
    .option("--code <code>", "one code, such as out_of_scope")
    .option("--execution <id>", "one allowed call and what came of it")
    .option("--approval <id>", "one pending action, from asking to running")
    .option("--since <time>", "from a time, such as 2026-03-01T09:00Z, or an age, such as 2h", parseTime)
    .option("--until <time>", "up to a time or an age", parseTime)
    .option("-n, --limit <count>", "only the newest so many", parseCount)
    .option("-f, --follow", "go on with records as they arrive")
    .option("--json", "print records as they are stored, one to a line")
    .addHelpText(
      "after",
      examples("remit audit --decision deny --since 1h", "remit audit --run r1", "remit audit verify audit.log"),
    )
    .action(onLog(show));
  const subcommand = (name: string, description: string) =>
    command
      .command(name)
      .description(description)
      .argument("[file]", FILE)
      .addHelpText("after", "\nIt also takes --state, --audit and --json, as `remit audit` does.");
  subcommand("verify", "check every record's hash and place in its chain")
    .option("--head <head>", "also check that a head noted earlier is still in the log")
    .action(onLog(verify));
  subcommand("head", "check the log and print its head, to be noted elsewhere").action(onLog(head));
  subcommand("prune", "remove the oldest records, and log that")
    .option("--before <time>", "those older than a time or an age, such as 90d", parseTime)
    .option("--keep <count>", "all but the newest so many", parseCount)
    .option("--force", "even if the log fails its check")
    .action(onLog(prune));
}

function onLog(work: (source: LogSource, options: Options) => Promise<void>) {
  return async (given: string | undefined, _: unknown, command: Command) => {
    const options = command.optsWithGlobals<Options>();
    const stray = Object.keys(command.parent?.opts() ?? {}).find((name) => !FOR_EVERY_SUBCOMMAND.includes(name));
    if (stray && command.name() !== "audit") {
      throw new UserError(`\`audit ${command.name()}\` does not take --${stray}.`);
    }
    const file = given ?? options.audit;
    const source = await openLog(file === undefined ? { state: sharedState(options) } : { file });
    try {
      await work(source, options);
    } catch (error) {
      if (error instanceof UserError || error instanceof ClosedPipe) throw error;
      throw new UserError(visible(`Cannot use the audit log in ${source.location}: ${messageOf(error)}`));
    } finally {
      await source.close();
    }
  };
}

async function show(source: LogSource, options: Options): Promise<void> {
  const { json, follow, limit, run, caller } = options;
  const filter = { ...options, caller: caller?.id, tenant: caller?.tenant ?? options.tenant };
  const reader = new AuditReader(source);
  const from = limit === undefined ? undefined : await reader.startOfNewest(filter, limit);
  const paint = await painter();
  const timeline = run === undefined || json ? undefined : new Timeline(paint);
  let shown = 0;
  for await (const batch of reader.batches(filter, { from, follow })) {
    const lines = batch.map(({ record, text }) =>
      json ? text : (timeline?.format(record) ?? formatRecord(record, paint)),
    );
    if (lines.length > 0) print((json && isTerminal(1) ? lines.map(visible) : lines).join("\n"));
    shown += lines.length;
  }
  if (shown === 0 && !json) warn(`No records match in ${visible(source.location)}.`);
  else if (timeline) print(timeline.summary());
  if (reader.unreadable === 0) return;
  warn("Some lines are not audit records. `remit audit verify` names the first.");
  process.exitCode = 1;
}

async function verify(source: LogSource, { head, json }: Options): Promise<void> {
  const { records, heads, pruned, torn, fault } = await verifyLog(source, head === undefined ? [] : parseHeads(head));
  if (fault) process.exitCode = 1;
  if (json) {
    return printJson({ ok: !fault, records, pruned, torn, ...(fault ? { fault } : { head: formatHeads(heads) }) });
  }
  if (fault) return print(`FAIL: ${visible(formatFault(fault))}.`);
  if (torn) print("The last line is part of a record whose writer was stopped. It does not count.");
  const chains = heads.length > 1 ? ` in ${heads.length} chains` : "";
  print(`OK: ${counted(records, "record")}${chains}${pruned ? `, after ${pruned} pruned` : ""}.`);
  if (heads.length > 0) print(`head=${formatHeads(heads)}`);
}

async function head(source: LogSource, { json }: Options): Promise<void> {
  const { heads, fault } = await verifyLog(source);
  if (fault) return fail(`The log fails its check at ${formatFault(fault)}.`);
  if (heads.length === 0) return fail("The log is empty, so it has no head.");
  if (json) printJson({ head: formatHeads(heads) });
  else print(formatHeads(heads));
}

async function prune(source: LogSource, { before, keep, force, json }: Options): Promise<void> {
  if (before === undefined && keep === undefined) throw new UserError("Say what goes, with --before or --keep.");
  const { records, fault } = await verifyLog(source);
  if (fault && !force) {
    return fail(
      `The log fails its check at ${formatFault(fault)}. Pruning could hide that. To prune anyway, add --force.`,
    );
  }
  const pruned = await pruneLog(source, { before: before ?? Infinity, most: records - (keep ?? 0) });
  if (json) printJson({ pruned });
  else print(`Pruned ${counted(pruned, "record")}.`);
}

/** Other commands take `--caller` as JSON, so this one does too. A caller is known by tenant and id. */
function readCaller(text: string): Caller {
  const caller = text.startsWith("{") ? parseCaller(text) : { id: text };
  if (caller.id === undefined && caller.tenant === undefined) {
    throw new InvalidArgumentError("It needs an id or a tenant.");
  }
  return caller;
}

/** The log is in UTC, so a time without a zone is too. */
function parseTime(text: string): number {
  if (DURATION.test(text)) return Date.now() - parseDuration(text);
  const [, day, time = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const parsed = Date.parse(`${day}T${time}${zone}`);
  // `Date` reads 30 February as a day in March.
  if (day && !Number.isNaN(parsed) && new Date(day).toISOString().startsWith(day)) return parsed;
  throw new InvalidArgumentError("Give a time, such as 2026-03-01 or 2026-03-01T09:00Z, or an age, such as 2h or 30d.");
}

async function painter(): Promise<Paint> {
  const { green, yellow, red } = await colours();
  const paints = new Map(
    Object.entries({ allow: green, approve: green, needs_approval: yellow, deny: red, reject: red }),
  );
  return (kind, text) => paints.get(kind)?.(text) ?? text;
}
