import type { Command } from "commander";
import type { Caller } from "../core/request.ts";
import { loadPolicy } from "../policy/load.ts";
import { describePolicy } from "../review/describe/describe.ts";
import { pageAsHtml } from "../review/describe/html.ts";
import { pageAsMarkdown } from "../review/describe/markdown.ts";
import { pageOf } from "../review/describe/page.ts";
import { pageAsText } from "../review/describe/text.ts";
import { addFormatOptions, examples, parseCaller, policyFile, repeated, type SharedOptions } from "./options.ts";
import { colours, print, printJson } from "./output.ts";

const FORMATS = ["text", "markdown", "html", "json"] as const;

interface Options extends SharedOptions {
  readonly caller?: Caller[];
  readonly format: (typeof FORMATS)[number];
}

export function define(command: Command): void {
  addFormatOptions(command, FORMATS)
    .description("say on one page who may do what")
    .argument("[file]", "the same as --policy")
    .option("--caller <json>", "show this caller's tools; repeat it to compare", repeated(parseCaller))

    .addHelpText(
      "after",
      examples("remit describe --html > policy.html", `remit describe --caller '{"roles":["support"]}' --caller '{}'`),
    )
    .action(run);
}

async function run(file: string | undefined, { caller, format, ...shared }: Options): Promise<void> {
  const description = describePolicy(loadPolicy(file ?? policyFile(shared)), caller);
  if (format === "json") return printJson(description);
  const page = pageOf(description, { withMatrix: format === "html" });
  if (format === "text") print(pageAsText(page, await colours()));
  else print(format === "html" ? pageAsHtml(page) : pageAsMarkdown(page));
}
