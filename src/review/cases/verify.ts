import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { diagnose } from "../../policy/diagnostics.ts";
import { loadPolicy } from "../../policy/load.ts";
import { placeProblems } from "../../policy/place-problems.ts";
import { readTextFile } from "../../policy/text-file.ts";
import { filesUnder } from "../files-under.ts";
import { Coverage, type CoveragePart } from "./coverage.ts";
import { Scenario, type StepFailure } from "./scenario.ts";
import { readStep } from "./steps.ts";

export interface CaseResult {
  readonly line: number;
  readonly name: string;
  readonly failure?: StepFailure | undefined;
}

export interface FileResult {
  readonly file: string;
  readonly cases: readonly CaseResult[];
}

export interface CoverageResult {
  readonly reached: number;
  readonly total: number;
  readonly percent: number;
  readonly missed: readonly (Omit<CoveragePart, "place"> & { readonly file: string; readonly line: number })[];
}

interface PolicyChoice {
  readonly file: string;
  /** The user named it, so it wins over a policy that lies beside the cases. */
  readonly isNamed: boolean;
}

/** Runs every cases file under the paths. A path without cases is a failure of its own. */
export async function verifyCases(paths: readonly string[], choice: PolicyChoice) {
  const policies = new Map<string, Coverage>();
  const files: FileResult[] = [];
  for (const path of paths) {
    const found = casesUnder(path);
    if (found.length === 0) files.push(noCases(path, "There are no cases here: no *.cases.ndjson file was found."));
    for (const file of found) {
      const beside = join(dirname(file), "policy.json");
      const policy = !choice.isNamed && existsSync(beside) ? beside : choice.file;
      const coverage = policies.get(resolve(policy)) ?? new Coverage(loadPolicy(policy));
      policies.set(resolve(policy), coverage);
      files.push(await runFile(file, new Scenario(coverage.loaded, coverage.trace)));
    }
  }
  return { files, coverage: () => coverageOf([...policies.values()]) };
}

function casesUnder(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return filesUnder(path, (name) => name.endsWith(".cases.ndjson"));
}

async function runFile(file: string, scenario: Scenario): Promise<FileResult> {
  const cases: CaseResult[] = [];
  for (const [index, text] of readTextFile(file, "cases file").split("\n").entries()) {
    if (text.trim() === "") continue;
    const step = readStep(text, scenario.folder);
    const failure = "problem" in step ? step : await scenario.take(step);
    const isCase = "send" in step || "as" in step || failure !== undefined;
    if (isCase) cases.push({ line: index + 1, name: ("name" in step && step.name) || `line ${index + 1}`, failure });
  }
  return cases.length > 0 ? { file, cases } : noCases(file, "This file has no cases.");
}

function noCases(file: string, problem: string): FileResult {
  return { file, cases: [{ line: 1, name: "no cases", failure: { problem } }] };
}

function coverageOf(policies: readonly Coverage[]): CoverageResult {
  let total = 0;
  const missed = policies.flatMap((coverage) => {
    const { file, text } = coverage.loaded;
    const parts = coverage.parts();
    total += parts.length;
    const problems = parts.filter(({ reached }) => !reached).map((part) => ({ ...part, message: "", atKey: true }));
    const placed = diagnose(file, text, placeProblems(text, problems));
    return placed.map(({ kind, name, line }) => ({ kind, name, file, line }));
  });
  const reached = total - missed.length;
  return { reached, total, percent: total === 0 ? 0 : Math.floor((reached / total) * 1000) / 10, missed };
}
