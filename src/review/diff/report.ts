import type { ChalkInstance } from "chalk";
import { counted, visible } from "../../core/text.ts";
import { listedBriefly } from "../words.ts";
import type { Change, Difference } from "./diff.ts";

const INDENT = " ".repeat(16);

function changeLines({ effect, message, tools, example }: Change, colour: ChalkInstance): string[] {
  const label = effect === "wider" ? colour.red("wider".padEnd(INDENT.length)) : colour.yellow("possibly wider  ");
  const subject = tools.length > 0 ? `${colour.bold(visible(listedBriefly(tools)))}: ` : "";
  const lines = [`${label}${subject}${visible(message)}`];
  if (example === undefined) return lines;
  const { request, times, old, new: now } = example;
  const verdicts = `was ${old.decision} (${old.code}), is now ${now.decision}`;
  return [
    ...lines,
    `${INDENT}${visible(JSON.stringify(request))}`,
    colour.dim(`${INDENT}${times > 1 ? `sent ${times} times, the last ` : ""}${verdicts}`),
  ];
}

export function formatDifference({ changes, narrowed, notes }: Difference, colour: ChalkInstance): string {
  const sure = changes.filter(({ effect }) => effect === "wider").length;
  const lines = [
    ...changes.flatMap((change) => changeLines(change, colour)),
    ...narrowed.map(({ key, tools }) => {
      const where = tools.length > 0 ? ` of ${listedBriefly(tools)}` : "";
      return `${colour.green("narrower".padEnd(INDENT.length))}${visible(key + where)}`;
    }),
    ...notes.map((note) => `${"note".padEnd(INDENT.length)}${visible(note)}`),
  ];
  const verdict =
    changes.length === 0
      ? "The new policy allows nothing that the old one does not."
      : `The new policy ${sure > 0 ? "allows" : "may allow"} more: ${counted(changes.length, "change")} to review.`;
  return [...lines, ...(lines.length > 0 ? [""] : []), verdict].join("\n");
}
