import { type Command, Option } from "commander";
import { loadPolicy } from "../policy/load.ts";
import { checkPolicy } from "../review/check/check.ts";
import { checkJson, checkSarif, checkText } from "../review/check/report.ts";
import { examples, policyFile, type SharedOptions } from "./options.ts";
import { print, printJson } from "./output.ts";

interface Options extends SharedOptions {
  readonly format: "text" | "json" | "sarif";
}

export function define(command: Command): void {
  command
    .description("warn of likely mistakes in a policy that loads")
    .argument("[file]", "the same as --policy")
    .addOption(new Option("--format <format>", "how to print").choices(["text", "json", "sarif"]).default("text"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .addOption(new Option("--sarif", "the same as --format sarif").implies({ format: "sarif" }))
    .addHelpText("after", examples("remit check", "remit check --sarif > remit.sarif"))
    .action(run);
}

function run(file: string | undefined, options: Options): void {
  const report = checkPolicy(loadPolicy(file ?? policyFile(options)));
  if (report.warnings.length > 0) process.exitCode = 1;
  if (options.format === "text") print(checkText(report));
  else printJson(options.format === "sarif" ? checkSarif(report) : checkJson(report));
}
