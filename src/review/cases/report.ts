import type { ChalkInstance } from "chalk";
import { member } from "../../core/json.ts";
import { shorten, visible } from "../../core/text.ts";
import type { StepFailure } from "./scenario.ts";
import type { CoverageResult, FileResult } from "./verify.ts";

const MISSED = {
  tool: "was never called",
  grant: "gave no call its tool",
  scope: "never objected",
  rule: "never fired",
  budget: "was never reached",
};

/** A failure as a diff: `-` is what the case expects, and `+` is what the gate said. */
export function failureLines({ problem, differences = [], reply }: StepFailure): string[] {
  const shown = (value: unknown) => shorten(JSON.stringify(value) ?? "(nothing)", 2000);
  const reason = member(reply, "reason");
  const lines = [
    problem,
    ...differences.flatMap(({ path, expected, actual }) => [
      `- ${path}: ${shown(expected)}`,
      `+ ${path}: ${shown(actual)}`,
    ]),
    ...(reason === undefined ? [] : [`  reason: ${reason}`]),
  ];
  return lines.map(visible);
}

export function fileLines({ file, cases }: FileResult, colour: ChalkInstance): string[] {
  const paint = (line: string) =>
    line.startsWith("- ") ? colour.green(line) : line.startsWith("+ ") ? colour.red(line) : line;
  const failures = cases.flatMap(({ line, name, failure }) => {
    if (failure === undefined) return [];
    const heading = `${colour.red("FAIL")}  ${visible(`${file}:${line}  ${name}`)}`;
    return [heading, ...failureLines(failure).map((text) => `      ${paint(text)}`)];
  });
  if (failures.length > 0) return failures;
  return [`${colour.green("ok")}    ${visible(file)} ${colour.dim(`(${cases.length})`)}`];
}

export function coverageLines({ reached, total, percent, missed }: CoverageResult): string[] {
  const lines = missed.map(({ kind, name, file, line }) => visible(`${file}:${line}  ${kind} ${name} ${MISSED[kind]}`));
  return [...lines, `coverage: ${percent}% (${reached} of ${total} tools, grants, scopes, rules and budgets)`];
}
