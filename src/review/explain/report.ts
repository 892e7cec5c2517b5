import type { ChalkInstance } from "chalk";
import { formatRecord } from "../../audit/format.ts";
import { asText } from "../../core/json.ts";
import { shorten, visible } from "../../core/text.ts";
import type { Verdict } from "../../core/verdict.ts";
import type { ExplainedCheck, Explanation } from "./explain.ts";
import type { LoggedExplanation } from "./logged.ts";

const LONGEST_LINE = 400;
const SIGNS: Record<Verdict, string> = { allow: "pass", needs_approval: "ask ", deny: "DENY" };

function paintFor(colour: ChalkInstance, verdict: Verdict | undefined) {
  return verdict === "deny" ? colour.red : verdict === "needs_approval" ? colour.yellow : colour.green;
}

function checkLines({ check, name, verdict, terms, saw, why }: ExplainedCheck, colour: ChalkInstance): string[] {
  const shown = (text: string) => visible(shorten(text, LONGEST_LINE));
  const details = [saw !== undefined && `saw ${JSON.stringify(saw)}`, why].filter((line) => typeof line === "string");
  const sign = paintFor(colour, verdict)(SIGNS[verdict]);
  const subject = shown([name, terms].filter(Boolean).join(": "));
  return [
    `  ${sign}  ${check.padEnd(8)}  ${subject}`.trimEnd(),
    ...details.map((line) => `${" ".repeat(18)}${colour.dim(shown(line))}`),
  ];
}

function logLines({ record, samePolicy }: LoggedExplanation): string[] {
  return [
    `From the log: ${formatRecord(record, (_, text) => text)}`,
    "The log keeps no arguments but the tool's target, so only the deciding check is known.",
    ...(samePolicy ? [] : ["Another version of the policy decided this, so its terms are not shown."]),
  ];
}

export function formatExplanation(explanation: Explanation | LoggedExplanation, colour: ChalkInstance): string {
  const { tool, decision, code, reason, trace } = explanation;
  const verdict =
    decision === undefined
      ? "This line asks for no verdict."
      : `${paintFor(colour, decision)(visible(decision))} (${visible(asText(code))})`;
  const changes = trace.flatMap(({ change }) => (change === undefined ? [] : `  ${visible(change)}`));
  return [
    [`${tool === undefined ? "" : `${colour.bold(visible(tool))}: `}${verdict}`, ...(reason ? [visible(reason)] : [])],
    trace.flatMap((check) => checkLines(check, colour)),
    changes.length > 0 ? ["What would have to change:", ...changes] : [],
    "record" in explanation ? logLines(explanation) : [],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
