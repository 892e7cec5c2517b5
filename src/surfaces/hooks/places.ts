import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Host } from "./host.ts";

const home = () => process.getBuiltinModule("node:os").homedir();

export function userSettingsFile({ settings: { user } }: Host): string {
  return resolve((user.variable && process.env[user.variable]) || join(home(), user.folder), user.file);
}

/** The command that starts this very Remit, whatever `PATH` holds later. */
export function remitCommand(): string[] {
  const isBinary = process.getBuiltinModule("node:sea").isSea();
  return isBinary ? [process.execPath] : [process.execPath, realpathSync(process.argv[1] ?? "")];
}

/**
 * What a hook stands on, beside the policy and the state. Every scope knows the hosts' settings by name; these paths
 * also cover settings that are links or that a variable has moved.
 */
export function hookFiles(host: Host, policyFile: string): string[] {
  const [binary = "", script] = remitCommand();
  return [
    script === undefined ? binary : dirname(script),
    resolve(dirname(policyFile), host.settings.projectFile),
    userSettingsFile(host),
  ];
}
