import type { Command } from "commander";
import { defineAnswering, parseNote } from "./answering.ts";
import { examples } from "./options.ts";

export function define(command: Command): void {
  defineAnswering(command, "reject")
    .description("refuse a pending action, which then stays denied until it expires")
    .option("--reason <text>", "what the model is told", parseNote)
    .addHelpText(
      "after",
      examples('remit reject 3f9c1a7e5b2d8c40-1 --key operator.key --reason "Not during the sale."'),
    );
}
