import { existsSync, lstatSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { remitCommand } from "../gate/own-command.ts";
import { loadPolicy } from "../policy/load.ts";
import { readTextFile, saveTextFile } from "../policy/text-file.ts";
import { isPostgres, openStore } from "../store/open.ts";
import { COMMON_TOOLS } from "../surfaces/hooks/common-tools.ts";
import { dropExclusion, excludeFromGit } from "../surfaces/hooks/git-exclude.ts";
import type { Host } from "../surfaces/hooks/host.ts";
import { HOST_TIMEOUT_SECONDS, isBare, withHooks, withoutHooks } from "../surfaces/hooks/install.ts";
import { userSettingsFile } from "../surfaces/hooks/places.ts";
import { type HookOptions, hookState } from "./hook-options.ts";
import { policyFile } from "./options.ts";
import { print, printJson, warn, write } from "./output.ts";

interface Options extends HookOptions {
  readonly user?: boolean;
  readonly settings?: string;
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

interface Outcome {
  readonly file: string;
  readonly text: string;
  readonly changed: boolean;
}

export async function install(host: Host, options: Options): Promise<void> {
  const { policy } = loadPolicy(policyFile(options));
  const state = hookState(options, policy.needsState, ".");
  const words = hookWords(host, options, state);
  // Hooks that cannot open their state would block every call.
  if (!options.dryRun) await (await openStore(state)).close();
  const outcome = change(host, options, (text, file) => withHooks(text, file, host, words));
  const notes = [host.settings.next];
  const list = options.dryRun ? undefined : excludeFromGit(outcome.file);
  if (list !== undefined)
    notes.push(visible(`The file holds this machine's paths, so ${list} now keeps it out of Git.`));
  else if (!options.user) notes.push("The file holds this machine's paths, so keep it out of Git.");
  if (![...Object.values(COMMON_TOOLS), ...host.tools.keys()].some((name) => policy.tools.has(name))) {
    notes.push(
      `The policy names none of ${host.title}'s own tools, so all are denied. \`remit init --preset coding\` writes one that does.`,
    );
  }
  if (!host.replies.ask && [...policy.tools.values()].some(({ approval }) => approval?.by === "host")) {
    notes.push(
      `${host.title} has no prompt that a hook can rely on, so calls that need approval "by": "host" are blocked.`,
      'To approve them instead, run `remit keygen me --out ~/.remit/me.key` and write "by": ["me"].',
    );
  }
  report(outcome, options, notes);
}

export function uninstall(host: Host, options: Options): void {
  const outcome = change(host, options, withoutHooks);
  if (!options.dryRun) dropExclusion(outcome.file);
  report(outcome, options, []);
}

/** Every path is pinned, so that neither the folder nor the environment in which a hook starts can change it. */
function hookWords(host: Host, options: Options, state: string): string[] {
  const { caller, skipPrompts, deadline } = options;
  if (process.platform === "win32" && host.name !== "claude") {
    throw new UserError(`On Windows ${host.title} runs hooks in PowerShell, for which Remit cannot write one.`);
  }
  if (skipPrompts && !host.replies.allow) throw new UserError(`${host.title} does not let a hook skip its prompts.`);
  if (deadline > (HOST_TIMEOUT_SECONDS - 5) * 1000) {
    throw new UserError(`--deadline must be 5 seconds or more below the host's time-out of ${HOST_TIMEOUT_SECONDS}.`);
  }
  if (isPostgres(state) && /\/\/[^/]*:[^/]*@|[?&]password=/.test(state)) {
    throw new UserError("The password in --state would be written to the settings. Put it in ~/.pgpass instead.");
  }
  return [
    ...remitCommand(),
    ...["hook", host.name, "--policy", resolve(policyFile(options))],
    ...["--state", state],
    ...["--deadline", String(deadline)],
    ...(caller ? ["--caller", JSON.stringify(caller)] : []),
    ...(skipPrompts ? ["--skip-prompts"] : []),
  ];
}

function change(host: Host, options: Options, edit: (text: string, file: string) => string): Outcome {
  const file = resolve(options.settings ?? (options.user ? userSettingsFile(host) : host.settings.projectFile));
  const found = existsSync(file) ? readTextFile(file, "settings") : "";
  const before = found.trim() === "" ? "{}\n" : found;
  const text = edit(before, file);
  const changed = text !== before;
  if (changed && !options.dryRun) {
    if (isBare(text, host) && lstatSync(file).isFile()) rmSync(file);
    else saveTextFile(file, text);
  }
  return { file, text, changed };
}

function report({ file, text, changed }: Outcome, options: Options, notes: string[]): void {
  if (options.json) printJson({ file, changed, written: changed && !options.dryRun, text, notes });
  else if (options.dryRun) {
    warn(visible(`${changed ? "Would write" : "Would not change"} ${file}:`));
    write(text);
  } else print([visible(`${changed ? "Changed" : "Nothing to change in"} ${file}`), ...notes].join("\n"));
}
