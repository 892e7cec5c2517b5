import { statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { Argument, type Command } from "commander";
import type { JsonObject } from "../core/json.ts";
import { FROM_HOOK } from "../core/phrases.ts";
import { messageOf, visibleLines } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { loadPolicy } from "../policy/load.ts";
import { openStore } from "../store/open.ts";
import { answerHook } from "../surfaces/hooks/answer.ts";
import type { Host } from "../surfaces/hooks/host.ts";
import { HOSTS, type HostName } from "../surfaces/hooks/hosts/all.ts";
import { hookFiles } from "../surfaces/hooks/places.ts";
import { install, uninstall } from "./hook-install.ts";
import { type HookOptions, hookState } from "./hook-options.ts";
import { blockingInput } from "./input.ts";
import { callerOption, examples, parseCount, type SharedOptions } from "./options.ts";
import { print, warn } from "./output.ts";
import { storeErrorReporter } from "./store-errors.ts";

const BLOCK = 2;
const DEADLINE = 8000;
const MAX_EVENT_BYTES = 32 * 1024 * 1024;

export function define(command: Command): void {
  const host = () => new Argument("<host>", "the coding agent").choices(Object.keys(HOSTS));
  command
    .description("gate a coding agent: answer one hook event, or install the hooks")
    .addArgument(host())
    .addOption(callerOption('add to the caller, which is {"surface":"hook","agent":HOST}'))
    .option("--skip-prompts", "let Remit's allow skip the host's own prompt (claude, copilot)")
    .option("--deadline <ms>", "block if there is no answer by then", parseCount, DEADLINE)
    .addHelpText("after", examples("remit hook install claude", "remit hook claude --policy /work/policy.json < event"))
    .action((name: HostName, options: HookOptions) => run(HOSTS[name], options));
  const changes = [
    ["install", "add Remit's hooks to the host's settings", install],
    ["uninstall", "take them out again", uninstall],
  ] as const;
  for (const [word, description, change] of changes) {
    command
      .command(word)
      .description(description)
      .addArgument(host())
      .option("--user", "the settings in your home folder, for every project")
      .option("--settings <file>", "this settings file")
      .option("--dry-run", "print the new settings and write nothing")
      .option("--json", "report as JSON")
      .configureHelp({ showGlobalOptions: true })
      .action((name: HostName, _, self: Command) => change(HOSTS[name], self.optsWithGlobals()));
  }
}

/** The hosts run the call when a hook crashes or is late, so every way out but an answer ends in `block`. */
async function run(host: Host, options: HookOptions): Promise<void> {
  process.on("uncaughtException", block);
  const giveUp = () => block(`There was no answer within ${options.deadline} ms.`);
  const deadline = process.uptime() + options.deadline / 1000;
  setTimeout(giveUp, options.deadline);
  try {
    const event = await readEvent(() => process.uptime() >= deadline && giveUp());
    const reply = await answer(host, event, options);
    if (reply !== undefined) print(JSON.stringify(reply));
  } catch (error) {
    block(error);
  }
  process.exit(0);
}

/** Exit code 2, plain text on standard error and nothing on standard output: the one block that all hosts obey. */
function block(error: unknown): never {
  try {
    warn(FROM_HOOK + visibleLines(messageOf(error)));
  } finally {
    process.exit(BLOCK);
  }
}

async function answer(host: Host, event: string, options: HookOptions): Promise<JsonObject | undefined> {
  // The agent moves a hook's own folder with `cd`. Most hosts say where the project is.
  const project = process.env.CLAUDE_PROJECT_DIR ?? "";
  const file = hookPolicy(options, project);
  const loaded = loadPolicy(file);
  const state = hookState(options, loaded.policy.needsState, project);
  // SQLite waits without letting a timer fire. An event takes at most three transactions.
  const store = await openStore(state, { timeout: options.deadline / 3 });
  try {
    const more = { loaded, store, ownFiles: hookFiles(host, file), onStoreError: storeErrorReporter() };
    return await answerHook(host, event, { ...options, ...more });
  } finally {
    await store.close();
  }
}

/** Never `./policy.json`, which the agent may have written. */
function hookPolicy({ policy }: SharedOptions, project: string): string {
  const { REMIT_POLICY = "" } = process.env;
  if (policy === undefined && !isAbsolute(REMIT_POLICY)) {
    throw new UserError("A hook needs --policy, or a full path in REMIT_POLICY. `remit hook install` sets it.");
  }
  const file = resolve(project, policy ?? REMIT_POLICY);
  // Reading a pipe could outlast every deadline.
  if (statSync(file, { throwIfNoEntry: false })?.isFIFO()) throw new UserError(`The policy ${file} is a pipe.`);
  return file;
}

async function readEvent(heedDeadline: () => void): Promise<string> {
  // Opening the stream makes reads return at once, so that the wait can end. Only Windows needs its slower events.
  const { stdin } = process;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.platform === "win32" ? stdin : blockingInput(undefined, heedDeadline)) {
    size += chunk.length;
    if (size > MAX_EVENT_BYTES) throw new UserError("The event is larger than 32 MiB.");
    chunks.push(Buffer.from(chunk));
  }
  return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
}
