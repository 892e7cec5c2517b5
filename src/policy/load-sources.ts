import { refuseProblems } from "./diagnostics.ts";
import { parseJsonc } from "./jsonc.ts";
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
  refuseProblems(file, text, unreadable, problems);
  return { document: value as unknown as PolicyDocument, sources };
}
