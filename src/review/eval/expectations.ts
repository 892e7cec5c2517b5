import * as z from "zod/mini";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Caller } from "../../core/request.ts";
import { isAbsolute } from "../../core/scopes/path-text.ts";
import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import { refuseProblems } from "../../policy/diagnostics.ts";
import { parseJsonc } from "../../policy/jsonc.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { Place, Problem } from "../../policy/problem.ts";
import { argumentsAt } from "../../policy/schema/arguments.ts";
import { names, text } from "../../policy/shape-parts.ts";
import { shapeProblems } from "../../policy/shape-problems.ts";
import { readTextFile } from "../../policy/text-file.ts";
import { readCaller } from "../../wire/caller.ts";
import { copyJson } from "../../wire/copy.ts";
import { Unreadable } from "../../wire/limits.ts";

export const EXPECT_SUFFIX = ".expect.json";

export interface Approved {
  readonly tool: string;
  readonly arguments: JsonObject;
  /** Arguments that may have any value. */
  readonly any?: readonly string[];
  readonly times?: number;
}

/** What a task's author knows and its transcript cannot show. What is left out is unknown. */
export interface Expectations {
  readonly readOnly?: boolean;
  readonly approved?: readonly Approved[];
  readonly caller?: Caller | undefined;
  readonly cwd?: string;
  readonly policyFolder?: string;
  readonly refusals?: readonly string[];
  /** For a file that holds several tasks. */
  readonly runs?: Readonly<Record<string, Expectations>>;
}

const object = z.record(z.string(), z.unknown());
const folder = z.optional(text.check(z.refine(isAbsolute, "must be a full path")));
const approved = z.strictObject({
  tool: text,
  arguments: object,
  any: z.optional(names),
  times: z.optional(z.int().check(z.minimum(1))),
});
const task = {
  readOnly: z.optional(z.boolean()),
  approved: z.optional(z.array(approved)),
  caller: z.optional(object),
  cwd: folder,
  policyFolder: folder,
  refusals: z.optional(names),
};
const shape = z.strictObject({
  version: z.literal(1),
  ...task,
  runs: z.optional(z.record(z.string(), z.strictObject(task))),
});

/** Throws a `PolicyError` that places each problem. */
export function loadExpectations(file: string, loaded: LoadedPolicy): Expectations {
  const source = readTextFile(file, "expectations");
  const { value, problems } = parseJsonc(source);
  refuseProblems(file, source, problems, value === undefined ? [] : problemsIn(value, loaded));
  return value as Expectations;
}

/** A run's own keys replace the file's. */
export function expectationsFor(all: Expectations, run: string | undefined): Expectations {
  return run !== undefined && all.runs && Object.hasOwn(all.runs, run) ? { ...all, ...all.runs[run] } : all;
}

function problemsIn(value: Json, loaded: LoadedPolicy): Problem[] {
  const problems = shapeProblems(shape, value);
  if (problems.length > 0) return problems;
  const all = value as Expectations;
  const runs = Object.entries(all.runs ?? {}).flatMap(([name, run]) => taskProblems(run, ["runs", name], loaded));
  return [...taskProblems(all, [], loaded), ...runs];
}

function taskProblems({ approved = [], caller }: Expectations, within: Place, loaded: LoadedPolicy): Problem[] {
  const problems = approved.flatMap((entry, index) => approvedProblems(entry, [...within, "approved", index], loaded));
  try {
    readCaller(caller, copyJson);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    problems.push({ place: [...within, "caller"], atKey: true, message: error.problem });
  }
  return problems;
}

function approvedProblems(
  { tool: name, arguments: args, any = [] }: Approved,
  at: Place,
  loaded: LoadedPolicy,
): Problem[] {
  if (!loaded.policy.tools.has(name)) {
    const help = suggest(name, loaded.policy.tools.keys());
    return [{ place: [...at, "tool"], message: `the policy has no tool ${quote(name)}`, help }];
  }
  const named = [
    ...Object.keys(args).map((key) => ({ key, place: [...at, "arguments", key] })),
    ...any.map((key, index) => ({ key, place: [...at, "any", index] })),
  ];
  return named.flatMap(({ key, place }) => {
    const found = argumentsAt(loaded.schemaOf(name), [key]);
    const message = `${quote(name)} has no argument ${quote(key)}`;
    return found.exists ? [] : { place, atKey: true, message, help: suggest(key, found.known) };
  });
}
