import type { ErrorObject } from "ajv";
import type { Json } from "../../core/json.ts";
import { firstFew, quote, shorten, visible } from "../../core/text.ts";
import { keysIn } from "./references.ts";

export interface SchemaMiss {
  /** Holds nothing from the request, so it may be logged. */
  readonly why: string;
  /** One sentence for the model. It may name an argument, but never shows a value. */
  readonly detail: string;
}

const MOST_LISTED = 30;

function listed(values: readonly Json[]): string {
  return firstFew(values, MOST_LISTED, quote);
}

export function unknownArgument(name: string, accepted: readonly string[]): SchemaMiss {
  const instead = accepted.length > 0 ? `it takes ${listed(accepted)}` : "it takes none by name";
  return { why: "an argument is not in the schema", detail: `The tool has no argument ${quote(name)}; ${instead}.` };
}

function expectation({ keyword, params, message }: ErrorObject): string {
  if (keyword === "enum") return `must be one of ${listed(params.setting)}`;
  if (keyword === "const") return `must be ${quote(params.setting)}`;
  if (keyword === "type") return `must be of type ${[params.type].flat().join(" or ")}`;
  if (keyword === "multipleOf") return `must be a multiple of ${params.setting}`;
  if (keyword === "uniqueItems") return "must not repeat an item";
  if (keyword === "false schema" || keyword === "not") return "is not allowed as given";
  if (keyword === "oneOf") return "must fit exactly one of the forms in the schema";
  if (keyword === "anyOf") return "must fit one of the forms in the schema";
  return visible(shorten(message ?? "must fit the schema", 300)).replace("NOT", "not");
}

function subject(pointer: string, key?: string): string {
  const keys = keysIn(pointer);
  const path = key === undefined ? keys : [...keys, key];
  return path.length > 0 ? `argument ${quote(path.join("."))}` : "the arguments object";
}

function clause(error: ErrorObject): string {
  const { instancePath, params } = error;
  const extra = params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  if (extra !== undefined) return `${subject(instancePath, extra)} is not accepted`;
  if (params.missingProperty !== undefined) return `${subject(instancePath, params.missingProperty)} is required`;
  return `${subject(instancePath)} ${expectation(error)}`;
}

/** ajv stops at the first keyword that fails. It lists the errors of that keyword's branches, then its own. */
export function missFrom(errors: readonly ErrorObject[]): SchemaMiss {
  const last = errors.at(-1) as ErrorObject;
  const isUnion = (error: ErrorObject) => error.keyword === "anyOf" || error.keyword === "oneOf";
  const branches = isUnion(last) && !last.params.passingSchemas ? errors.filter((error) => !isUnion(error)) : [];
  const causes = branches.length > 0 ? branches : [last.keyword === "if" ? (errors[0] as ErrorObject) : last];
  const sentence = [...new Set(causes.slice(0, 5).map(clause))].join(", or ");
  return {
    why: `the arguments fail the schema's "${last.keyword}"`,
    detail: `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`,
  };
}
