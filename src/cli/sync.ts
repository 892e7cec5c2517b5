import { setMaxListeners } from "node:events";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { sameJson } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import { messageOf, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { formatDiagnostic, PolicyError } from "../policy/diagnostics.ts";
import { loadPolicy } from "../policy/load.ts";
import { loadSources } from "../policy/load-sources.ts";
import { formatLock, type Lock, lockPathOf, readLock } from "../policy/lock.ts";
import type { Source } from "../policy/source.ts";
import { saveTextFile } from "../policy/text-file.ts";
import { offersFor } from "../sources/offers.ts";
import { changesBetween, discoverSource } from "../sources/sync.ts";
import { callerOption, examples, policyFile, type SharedOptions } from "./options.ts";
import { print, printJson, warn } from "./output.ts";
import { printSyncReport, type SourceReport } from "./sync-report.ts";

interface Options extends SharedOptions {
  readonly check?: boolean;
  readonly find?: string;
  readonly caller?: Caller;
  readonly json?: boolean;
}

const STILL_WAITING = 5000;

export function define(command: Command): void {
  command
    .description("ask the policy's sources for their tools, and write the lock")
    .option("--check", "write nothing, and fail if the lock differs from the sources")
    .option("--find <text>", "offer all tools with this text in their name or description")
    .addOption(callerOption("whose headers to send, for a source that needs them to describe itself"))
    .option("--json", "print the report as JSON")
    .addHelpText("after", examples("remit sync", "remit sync --find issues", "remit sync --check"))
    .action(run);
}

async function run(options: Options): Promise<void> {
  const file = policyFile(options);
  const { document, sources } = loadSources(file);
  if (sources.size === 0) warn(`${file} has no "sources". Add one, or run \`remit init --from CLIENT_CONFIG\`.`);
  const path = lockPathOf(file);
  const before = previousLock(path);
  const found = await discoverAll(sources, dirname(resolve(file)), options.caller);

  // A source that cannot be reached keeps what the lock had for it.
  const after: Lock = new Map(
    found.flatMap(({ name, locked = before?.get(name) }) => (locked ? [[name, locked] as const] : [])),
  );
  const offers = offersFor(document, after, options.find);
  const reports = [...new Set([...sources.keys(), ...(before?.keys() ?? [])])].map((name): SourceReport => {
    const { error, skipped = {} } = found.find((each) => each.name === name) ?? {};
    const changes = changesBetween(before?.get(name), after.get(name));
    return { name, error, tools: Object.keys(after.get(name)?.tools ?? {}).length, ...changes, skipped };
  });
  const drift = !sameJson(Object.fromEntries(before ?? []), Object.fromEntries(after));
  const written = drift && !options.check;
  if (written) saveTextFile(path, formatLock(after));
  // A source that has never answered leaves the policy without its tools, and saying so would hide the cause.
  const isUnlocked = found.some(({ name }) => !after.has(name));
  const problems = (drift && options.check) || isUnlocked ? [] : policyErrors(file);
  const ok = problems.length === 0 && !reports.some(({ error }) => error) && (written || !drift);
  if (!ok) process.exitCode = 1;

  if (options.json) return printJson({ ok, lock: path, drift, written, sources: reports, offers, problems });
  await printSyncReport(reports, options.check ? [] : offers, options.find !== undefined);
  if (written) print(`Wrote ${path}.`);
  else if (drift) print(`${path} differs from the sources. Run \`remit sync\` and review the change.`);
  else print(reports.some(({ error }) => error) ? `${path} is unchanged.` : `${path} is up to date.`);
  for (const problem of problems) warn(`\n${formatDiagnostic(problem)}`);
}

function previousLock(path: string): Lock | undefined {
  try {
    return readLock(path);
  } catch (error) {
    warn(`${visible(messageOf(error))}. Every tool counts as new.`);
    return undefined;
  }
}

async function discoverAll(sources: ReadonlyMap<string, Source>, folder: string, caller: Caller | undefined) {
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  const stop = () => interrupt.abort();
  process.once("SIGINT", stop).once("SIGTERM", stop);
  const waiting = new Set([...sources.keys()].map(visible));
  const ticker = setInterval(() => warn(`Still waiting for ${[...waiting].join(", ")}…`), STILL_WAITING);
  const found = await Promise.all(
    [...sources.values()].map(async (source) => {
      const { name, kind } = source;
      warn(`Asking ${visible(name)} (${kind})…`);
      try {
        return {
          name,
          error: undefined,
          ...(await discoverSource(source, { folder, caller, signal: interrupt.signal })),
        };
      } catch (error) {
        return { name, error: messageOf(error), locked: undefined, skipped: undefined };
      } finally {
        waiting.delete(visible(name));
      }
    }),
  );
  clearInterval(ticker);
  process.off("SIGINT", stop).off("SIGTERM", stop);
  if (interrupt.signal.aborted) throw new UserError("Interrupted. The lock is unchanged.");
  return found;
}

function policyErrors(file: string) {
  try {
    loadPolicy(file);
    return [];
  } catch (error) {
    if (error instanceof PolicyError) return error.diagnostics;
    throw error;
  }
}
