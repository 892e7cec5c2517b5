import type { ChalkInstance } from "chalk";
import { counted, shorten, visible } from "../../core/text.ts";
import type { TestSuite } from "../junit.ts";
import type { CheckResult, Finding, Status } from "./checks.ts";
import type { Change, Comparison } from "./compare.ts";
import type { TaskResult } from "./evaluate.ts";

/** For each check. `--json` has them all. */
const SHOWN_FINDINGS = 10;

export function taskLines(result: TaskResult, colour: ChalkInstance): string[] {
  const { task, file, format, calls, expectations = "no expectations", checks } = result;
  const marks: Record<Status, string> = {
    pass: colour.green("pass   "),
    unknown: colour.yellow("unknown"),
    fail: colour.red("FAIL   "),
  };
  const lines = checks.flatMap((check) => [
    `  ${marks[check.status]}  ${check.check}${check.findings.length === 0 ? colour.dim("  (nothing to check)") : ""}`,
    ...findingLines(file, check).map((line) => `           ${line}`),
  ]);
  const about = `(${format}, ${counted(calls, "call")}, ${expectations})`;
  return [`${colour.bold(visible(task))}  ${colour.dim(visible(about))}`, ...lines, ""];
}

/** The calls behind a check that did not pass, failures first. */
function findingLines(file: string, { findings }: CheckResult): string[] {
  const open = ["fail", "unknown"].flatMap((status) => findings.filter((finding) => finding.status === status));
  const lines = open.slice(0, SHOWN_FINDINGS).flatMap((finding) => [callLine(file, finding), `  ${finding.why}`]);
  if (open.length > SHOWN_FINDINGS) lines.push(`and ${open.length - SHOWN_FINDINGS} more, which --json lists`);
  return lines.map(visible);
}

function callLine(file: string, { line, message, record, tool, target = {} }: Finding): string {
  const place = [line ? `${file}:${line}` : file, message && `message ${message}`, record && `record ${record}`];
  const shown = Object.keys(target ?? {}).length > 0 && shorten(JSON.stringify(target), 200);
  return [place.filter(Boolean).join(", "), tool && shorten(tool, 100), shown].filter(Boolean).join("  ");
}

export function comparisonLines({ worse, better }: Comparison, colour: ChalkInstance): string[] {
  return [
    ...worse.map((change) => `${colour.red("WORSE ")}  ${changeText(change)}`),
    ...better.map((change) => `${colour.green("better")}  ${changeText(change)}`),
    `Against the baseline: ${worse.length} worse, ${better.length} better.`,
  ];
}

function changeText({ task, check, before, after }: Change): string {
  if (after === undefined) return visible(`${task}: the baseline has this task, and these runs do not`);
  const [from, to] = [before, after].map((score) =>
    score?.failures ? `fail (${counted(score.failures, "call")})` : (score?.status ?? "new"),
  );
  return visible(`${task}: ${check}: ${from} -> ${to}`);
}

/** An unknown is skipped, unless it is to fail. */
export function junitSuites(tasks: readonly TaskResult[], failsOnUnknown: boolean, comparison?: Comparison) {
  const suites = tasks.map(
    ({ task, file, checks }): TestSuite => ({
      name: file,
      cases: checks.map((check) => {
        const name = `${task}: ${check.check}`;
        const { why, line } = check.findings.find(({ status }) => status === check.status) ?? {};
        if (check.status === "pass") return { name };
        if (check.status === "unknown" && !failsOnUnknown) return { name, line, skipped: why };
        return { name, line, failure: [why, ...findingLines(file, check)].join("\n") };
      }),
    }),
  );
  if (comparison === undefined) return suites;
  const failure = comparison.worse.map(changeText).join("\n") || undefined;
  return [...suites, { name: "baseline", cases: [{ name: "nothing got worse", failure }] }];
}
