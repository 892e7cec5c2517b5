import { type Command, InvalidArgumentError, Option } from "commander";
import { DURATION, parseDuration } from "../core/duration.ts";
import { deepFreeze } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import { visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { Gate } from "../gate/gate.ts";
import { loadPolicy } from "../policy/load.ts";
import { defaultStatePath } from "../store/default-path.ts";
import { openStore } from "../store/open.ts";
import { readCaller } from "../wire/caller.ts";
import { copyJson } from "../wire/copy.ts";
import { readJson } from "../wire/json.ts";
import { Unreadable } from "../wire/limits.ts";

/** The options that every command takes. */
export interface SharedOptions {
  readonly policy?: string | undefined;
  readonly state?: string | undefined;
}

export function addSharedOptions(command: Command): void {
  command
    .option("--policy <file>", "the policy (default: $REMIT_POLICY, then ./policy.json)")
    .option("--state <where>", "memory, a SQLite path or a postgres:// URL (default: $REMIT_STATE)")
    .hook("preAction", (_, running) => refuseTildes(running));
}

/** `--out=~/x`, or `~/x` in a client's JSON, would name a folder called `~` in the working folder. */
function refuseTildes(command: Command): void {
  for (const option of command.options.filter(({ flags }) => /<(file|path|where)>/.test(flags))) {
    const value: unknown = command.getOptionValue(option.attributeName());
    if (typeof value === "string" && value.startsWith("~/")) {
      throw new UserError(visible(`No shell expanded the "~" in ${option.long} ${value}. Give the full path.`));
    }
  }
  if (command.parent) refuseTildes(command.parent);
}

export function policyFile({ policy }: SharedOptions): string {
  return policy ?? (process.env.REMIT_POLICY || "policy.json");
}

/** The state that the user named, if they did. */
export function namedState({ state }: SharedOptions): string | undefined {
  return state ?? (process.env.REMIT_STATE || undefined);
}

/** The named state, or else the SQLite file that commands share. */
export function sharedState(options: SharedOptions): string {
  return namedState(options) ?? defaultStatePath();
}

export async function openGate(options: SharedOptions): Promise<Gate> {
  const { policy } = loadPolicy(policyFile(options));
  return new Gate(policy, await openStore(sharedState(options)));
}

/** Adds `--format`, whose default is the first, and a short flag for each of the others. */
export function addFormatOptions(command: Command, formats: readonly string[]): Command {
  command.addOption(new Option("--format <format>", "how to print").choices(formats).default(formats[0]));
  for (const format of formats.slice(1)) {
    command.addOption(new Option(`--${format}`, `the same as --format ${format}`).implies({ format }));
  }
  return command;
}

export const NO_TOOLS = "This caller has no tools. Name another with --caller; `remit describe` shows who gets what.";

export function callerOption(description: string): Option {
  return new Option("--caller <json>", description).argParser(parseCaller);
}

export function parseCaller(text: string): Caller {
  try {
    const value = readJson(text);
    if (value instanceof Unreadable) throw value;
    return deepFreeze(readCaller(value, copyJson));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new InvalidArgumentError(`${error.problem} Write it like '{"id":"ana","roles":["support"]}'.`);
  }
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 999999999.");
  return Number(text);
}

export function parseWait(text: string): number {
  if (text !== "0" && !DURATION.test(text)) throw new InvalidArgumentError('It must be a duration, such as "30s".');
  return parseDuration(text);
}

/** For an option that may be given several times. */
export function repeated<T>(parse: (text: string) => T): (text: string, earlier: T[] | undefined) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

/** Adds examples to a command's `--help`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
