import { type Command, Option } from "commander";
import { toolsOf } from "../core/access.ts";
import { listTools } from "../core/listing.ts";
import { type Caller, TOOL_FORMATS, type ToolFormat } from "../core/request.ts";
import { shorten, visible } from "../core/text.ts";
import { loadPolicy } from "../policy/load.ts";
import { callerOption, examples, NO_TOOLS, policyFile, type SharedOptions } from "./options.ts";
import { colours, print, printJson, warn } from "./output.ts";

interface Options extends SharedOptions {
  readonly caller?: Caller;
  readonly format?: ToolFormat;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("list the tools that one caller has")
    .addOption(callerOption("the caller (default: one with no identity)"))
    .addOption(new Option("--format <api>", "print the list as this API takes it").choices(TOOL_FORMATS))
    .option("--json", "the same as --format mcp")
    .addHelpText("after", examples(`remit tools --caller '{"roles":["support"]}'`, "remit tools --format anthropic"))
    .action(run);
}

async function run({ caller = {}, format, json, ...shared }: Options): Promise<void> {
  const { policy } = loadPolicy(policyFile(shared));
  if (format !== undefined || json) return printJson(listTools(policy, caller, format ?? "mcp"));
  const tools = toolsOf(policy, caller);
  if (tools.length === 0) return warn(NO_TOOLS);
  const colour = await colours();
  const width = tools.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  for (const { name, decision, description = "" } of tools) {
    const verdict = (decision === "allow" ? colour.green : colour.yellow)(decision.padEnd("needs_approval".length));
    print(`${name.padEnd(width)}  ${verdict}  ${visible(shorten(description.split("\n")[0] ?? "", 100))}`.trimEnd());
  }
}
