import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { remitCommand } from "../gate/own-command.ts";
import type { Preset } from "../policy/presets/preset.ts";
import { type ClientConfig, readClientConfig } from "../sources/client-config.ts";

/** A policy with a client's servers as its sources and no tools yet, and the client's entry that replaces them. */
export async function presetFrom(configFile: string, policyFile: string): Promise<Preset> {
  const policyPath = resolve(policyFile);
  const config = await readClientConfig(configFile, dirname(policyPath));
  const notes = config.notes.map(visible);
  if (config.sources.size === 0) {
    throw new UserError([`No server in ${configFile} can be a source.`, ...notes].join("\n"));
  }

  const [command, ...first] = ownCommand();
  const env = config.environment.size > 0 ? Object.fromEntries(config.environment) : undefined;
  const remit = { command, args: [...first, "mcp", "--policy", policyPath], env };
  const entry = config.section.reduceRight<object>((inner, key) => ({ [key]: inner }), {
    remit: withVariables(remit, config),
  });
  const text = config.isToml ? (await import("smol-toml")).stringify(entry) : JSON.stringify(entry, null, 2);
  const variables = [...config.environment.keys()].join(", ");
  return {
    policy: policyText(config),
    files: {},
    details: { entry, notes },
    next: [
      ...(variables ? [`Set ${variables} in this shell. The policy holds references, not secrets.`] : []),
      'Run `remit sync`, and add the tools that you want to "tools".',
      `In ${visible(configFile)}, replace ${visible([...config.sources.keys()].join(", "))} with:`,
      "",
      ...text.trimEnd().split("\n").map(visible),
      ...(notes.length > 0 ? ["", ...notes] : []),
    ],
  };
}

/** Codex does not expand references. It passes on the variables that `env_vars` names. */
function withVariables(entry: object, { isToml, environment }: ClientConfig): object {
  if (!isToml || environment.size === 0) return entry;
  const passed = [...environment.keys()].filter((name) => environment.get(name) === `\${${name}}`);
  const given = [...environment].filter(([name]) => !passed.includes(name));
  return { ...entry, env_vars: passed, env: Object.fromEntries(given) };
}

/** Plain `remit` where it is installed. A client could not find a copy in a project or in npx's cache by that name. */
function ownCommand(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return folders.some((folder) => existsSync(join(folder, "remit"))) ? ["remit"] : remitCommand();
}

function policyText({ sources }: ClientConfig): string {
  return `{
  "$schema": "./policy.schema.json",
  "version": 1,
  "classes": {
    "read": { "decision": "allow" },
    "mutation": { "decision": "needs_approval" }
  },
  "approval": { "by": "host" },
  "sources": ${JSON.stringify(Object.fromEntries(sources), null, 2).replaceAll("\n", "\n  ")},
  "tools": {},
  "grants": [{ "to": "anyone", "sources": ${JSON.stringify([...sources.keys()])} }]
}
`;
}
