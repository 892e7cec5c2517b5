import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import { CALLER_FIELDS } from "../../wire/caller.ts";
import type { Reference } from "../cel/adapt.ts";
import { compileExpression } from "../cel/compile.ts";
import type { Place } from "../problem.ts";
import { missingArgument, type Validation } from "./context.ts";

const FIELDS: Partial<Record<Reference["root"], readonly string[]>> = {
  caller: CALLER_FIELDS,
  tool: ["name", "class"],
  run: ["id", "labels", "calls", "turns", "cost"],
};

export interface ExpressionUse {
  readonly gives: Parameters<typeof compileExpression>[1];
  /** The tools whose arguments `args` stands for. */
  readonly tools: readonly string[];
  /** Whether the author listed these very tools, so that each is expected to have the arguments. */
  readonly listed?: boolean;
  readonly withResult?: boolean;
}

/** Checks CEL, and that all it reads exists. Gives back what it reads. */
export function checkExpression(validation: Validation, place: Place, source: string, use: ExpressionUse) {
  const compiled = compileExpression(source, use.gives, use.withResult);
  if ("problem" in compiled) {
    validation.report({ place, ...compiled.problem });
    return [];
  }
  const { references } = compiled;
  // A condition that tests for an argument, or asks which tool it is, is written for tools that differ.
  const needsAll = use.listed === true && !references.some(({ root, guarded }) => guarded || root === "tool");
  for (const { root, path, offset } of references) {
    const problem = root === "args" ? argumentProblem(validation, use.tools, path, needsAll) : fieldProblem(root, path);
    if (problem !== undefined) validation.report({ place, offset, ...problem });
  }
  return references;
}

function argumentProblem(validation: Validation, tools: readonly string[], path: readonly string[], needsAll: boolean) {
  const lacks = (tool: string) => path.length > 0 && missingArgument(validation, tool, path) !== undefined;
  const lacking = needsAll || tools.every(lacks) ? tools.find(lacks) : undefined;
  return lacking === undefined ? undefined : missingArgument(validation, lacking, path);
}

export function fieldProblem(root: Reference["root"], [field, inner]: readonly string[]) {
  if (root === "now" && field !== undefined) {
    return { message: "now has no fields", help: "Call a function, as in now.getHours()." };
  }
  const known = FIELDS[root];
  if (known === undefined || field === undefined) return undefined;
  if (!known.includes(field)) return { message: `${root} has no field ${quote(field)}`, help: suggest(field, known) };
  return inner === undefined || field === "claims" ? undefined : { message: `${root}.${field} has no fields` };
}
