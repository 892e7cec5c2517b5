import { isObject } from "../core/json.ts";
import { diagnose, PolicyError } from "./diagnostics.ts";
import { parseJsonc, placeProblems } from "./jsonc.ts";
import { sourcesOf } from "./link.ts";
import { type PolicyDocument, policyShape } from "./shape.ts";
import { shapeProblems } from "./shape-problems.ts";
import type { Source } from "./source.ts";
import { readTextFile } from "./text-file.ts";

/** For writing the lock. The rest of a policy can be checked only against that, so it need only have the right shape. */
export function loadSources(file: string): { document: PolicyDocument; sources: Map<string, Source> } {
  const text = readTextFile(file, "policy");
  const { value, problems: unreadable } = parseJsonc(text);
  const problems = value === undefined ? [] : shapeProblems(policyShape, value);
  const sources = sourcesOf(value, problems);
  const placed = [...unreadable, ...placeProblems(text, problems)];
  if (placed.length > 0 || !isObject(value)) throw new PolicyError(diagnose(file, text, placed));
  return { document: value as unknown as PolicyDocument, sources };
}
