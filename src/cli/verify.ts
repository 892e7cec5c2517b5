import { writeFileSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { coverageLines, failureLines, fileLines } from "../review/cases/report.ts";
import { type FileResult, verifyCases } from "../review/cases/verify.ts";
import { junitXml } from "../review/junit.ts";
import { examples, policyFile, type SharedOptions } from "./options.ts";
import { colours, print, printJson } from "./output.ts";

interface Options extends SharedOptions {
  readonly json?: boolean;
  readonly junit?: string;
  readonly coverage?: boolean;
  readonly minCoverage?: number;
}

export function define(command: Command): void {
  command
    .description("run the policy's cases, and fail if one does")
    .argument("[path...]", "cases files, or folders to search for *.cases.ndjson", ["fixtures"])
    .option("--json", "print the results as JSON")
    .option("--junit <file>", "also write them as JUnit XML")
    .option("--coverage", "list the tools, grants, scopes, rules and budgets that no case reached")
    .option("--min-coverage <percent>", "fail below this coverage", parsePercent)
    .addHelpText("after", examples("remit verify", "remit verify fixtures --junit results.xml --min-coverage 90"))
    .action(run);
}

function parsePercent(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (!(percent <= 100)) throw new InvalidArgumentError("It must be a number from 0 to 100.");
  return percent;
}

async function run(paths: string[], options: Options): Promise<void> {
  const { json, junit, minCoverage } = options;
  const { files, ...rest } = await verifyCases(paths, {
    file: policyFile(options),
    isNamed: options.policy !== undefined,
  });
  const coverage = options.coverage || minCoverage !== undefined ? rest.coverage() : undefined;
  const cases = files.flatMap((file) => file.cases);
  const failed = cases.filter(({ failure }) => failure !== undefined).length;
  const passed = cases.length - failed;
  const lacksCoverage = (coverage?.percent ?? 0) < (minCoverage ?? 0);
  const verification = failed > 0 || lacksCoverage ? "FAIL" : "PASS";
  if (verification === "FAIL") process.exitCode = 1;
  if (junit !== undefined) writeFileSync(junit, junitXml(files.map(asSuite)));
  if (json) return printJson({ verification, passed, failed, files, coverage });

  const colour = await colours();
  for (const file of files) print(fileLines(file, colour).join("\n"));
  if (coverage !== undefined) print(`\n${coverageLines(coverage).join("\n")}`);
  if (lacksCoverage) print(colour.red(`The coverage is below ${minCoverage}%.`));
  print(`\n${passed} of ${cases.length} cases passed\nverification=${verification}`);
}

function asSuite({ file, cases }: FileResult) {
  return {
    name: file,
    cases: cases.map((item) => ({ ...item, failure: item.failure && failureLines(item.failure).join("\n") })),
  };
}
