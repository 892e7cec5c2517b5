import type { Command } from "commander";
import { defineAnswering } from "./answering.ts";
import { examples } from "./options.ts";

export function define(command: Command): void {
  defineAnswering(command, "approve")
    .description("sign a pending action, so that it may run once")
    .addHelpText(
      "after",
      examples(
        "remit approve --key operator.key --state remit.db      # walk through what waits",
        "remit approve 3f9c1a7e5b2d8c40-1 --key operator.key --state remit.db --yes",
        "remit approve --key operator.key < decision.json       # print a token for the next request",
      ),
    );
}
