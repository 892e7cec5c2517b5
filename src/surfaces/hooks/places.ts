import { dirname, join, resolve } from "node:path";
import { remitCommand } from "../../gate/own-command.ts";
import { homeFolder } from "../../store/default-path.ts";
import type { Host } from "./host.ts";

export function userSettingsFile({ settings: { user } }: Host): string {
  const { env } = process;
  return resolve(env[user.variable ?? ""] || join(env[user.home ?? ""] || homeFolder(), user.folder), user.file);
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
