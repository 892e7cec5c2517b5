import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Command, Option } from "commander";
import schema from "../../policy.schema.json?raw";
import { visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import type { Preset } from "../policy/presets/preset.ts";
import { examples, policyFile, type SharedOptions } from "./options.ts";
import { print, printJson } from "./output.ts";

const PRESETS = {
  starter: () => import("../policy/presets/starter.ts"),
  coding: () => import("../policy/presets/coding.ts"),
} satisfies Record<string, () => Promise<{ preset: Preset }>>;

interface Options extends SharedOptions {
  readonly preset: keyof typeof PRESETS;
  readonly from?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("write a policy to start from, with cases")
    .addOption(new Option("--preset <name>", "which policy").choices(Object.keys(PRESETS)).default("starter"))
    .addOption(
      new Option("--from <file>", "take the servers of an MCP client's configuration as sources").conflicts("preset"),
    )
    .option("--json", "list the written files as JSON")
    .addHelpText(
      "after",
      examples("remit init", "remit init --from .mcp.json", "remit init --policy agents/support/policy.json"),
    )
    .action(async (options: Options) => writePreset(await chosenPreset(options), options));
}

async function chosenPreset(options: Options): Promise<Preset> {
  if (options.from === undefined) return (await PRESETS[options.preset]()).preset;
  return (await import("./init-from.ts")).presetFrom(options.from, policyFile(options));
}

/** Writes all of the files or none, and overwrites nothing. */
function writePreset({ policy, files, next, details }: Preset, options: Options): void {
  const file = policyFile(options);
  const beside = (name: string) => join(dirname(file), name);
  const exists = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  const texts = new Map([
    [file, policy],
    ...Object.entries(files).map(([name, text]) => [beside(name), text] as const),
  ]);
  // For editors, which complete a policy from the schema that it names.
  if (!exists(beside("policy.schema.json"))) texts.set(beside("policy.schema.json"), schema);
  const taken = [...texts.keys()].filter(exists);
  if (taken.length > 0) {
    throw new UserError(visible(`Nothing was written, since this exists already: ${taken.join(", ")}`));
  }
  for (const [path, text] of texts) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
  }
  const written = [...texts.keys()];
  const report = [...written.map((path) => `Wrote ${visible(path)}`), "", "Next:", ...next.map((line) => `  ${line}`)];
  if (options.json) printJson({ written, ...details });
  else print(report.join("\n"));
}
