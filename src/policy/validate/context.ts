import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import type { Place, Problem } from "../problem.ts";
import { argumentsAt, namedArguments, type ToolSchema } from "../schema/arguments.ts";
import type { PolicyDocument } from "../shape.ts";

/** What each check of a policy's meaning works with. */
export interface Validation {
  readonly document: PolicyDocument;
  schemaOf(tool: string): ToolSchema;
  report(problem: Problem): void;
}

/** Reports a name that its section of the policy does not declare. */
export function requireName(validation: Validation, place: Place, kind: string, name: string, declared: object = {}) {
  if (Object.hasOwn(declared, name)) return true;
  validation.report({
    place,
    message: `unknown ${kind} ${quote(name)}`,
    help: suggest(`${name}`, Object.keys(declared)),
  });
  return false;
}

/** Dots reach into objects, unless the schema names an argument that has the dots in its name. */
export function argumentPath(schema: ToolSchema, name: string): string[] {
  return name.includes(".") && !namedArguments(schema).includes(name) ? name.split(".") : [name];
}

/** What to say if the tool's schema has no argument at this path. */
export function missingArgument(validation: Validation, tool: string, path: readonly string[]) {
  const found = argumentsAt(validation.schemaOf(tool), path);
  if (found.exists) return undefined;
  const none = found.known.length === 0 ? "Name it in the tool's schema." : undefined;
  const message = `tool ${quote(tool)} has no argument ${quote(path.slice(0, found.depth + 1).join("."))}`;
  return { message, help: suggest(path[found.depth] ?? "", found.known) ?? none };
}

export function requireArgument(validation: Validation, place: Place, tool: string, name: string, atKey = false) {
  const missing = missingArgument(validation, tool, argumentPath(validation.schemaOf(tool), name));
  if (missing !== undefined) validation.report({ place, atKey, ...missing });
}

/** Reports each entry of a list that `problemOf` has advice for. */
export function checkEntries(
  validation: Validation,
  place: Place,
  entries: readonly string[] | undefined,
  problemOf: (entry: string) => string | undefined,
): void {
  entries?.forEach((entry, index) => {
    const help = problemOf(entry);
    if (help !== undefined) {
      validation.report({ place: [...place, index], message: `${quote(entry)} cannot be used here`, help });
    }
  });
}
