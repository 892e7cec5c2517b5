import type { Command } from "commander";
import { loadPolicy } from "../policy/load.ts";
import { checkPolicy } from "../review/check/check.ts";
import { checkJson, checkSarif, checkText } from "../review/check/report.ts";
import { addFormatOptions, examples, policyFile, type SharedOptions } from "./options.ts";
import { print, printJson } from "./output.ts";

const FORMATS = ["text", "json", "sarif"] as const;

interface Options extends SharedOptions {
  readonly format: (typeof FORMATS)[number];
}

export function define(command: Command): void {
  addFormatOptions(command, FORMATS)
    .description("warn of likely mistakes in a policy that loads")
    .argument("[file]", "the same as --policy")

    .addHelpText("after", examples("remit check", "remit check --sarif > remit.sarif"))
    .action(run);
}

function run(file: string | undefined, options: Options): void {
  const report = checkPolicy(loadPolicy(file ?? policyFile(options)));
  if (report.warnings.length > 0) process.exitCode = 1;
  if (options.format === "text") print(checkText(report));
  else printJson(options.format === "sarif" ? checkSarif(report) : checkJson(report));
}
