import { isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Place } from "../problem.ts";

/** Keywords that hold a schema or a list of them for the very value that their own schema describes. */
export const IN_PLACE = ["allOf", "anyOf", "oneOf", "if", "then", "else", "not", "dependentSchemas", "dependencies"];

/** Keywords that hold schemas by name. */
export const HOLDS_MAP = new Set([
  "properties",
  "patternProperties",
  "dependentSchemas",
  "dependencies",
  "$defs",
  "definitions",
]);

/** Keywords that hold schemas in any form. */
export const HOLDS_SCHEMAS = new Set([
  ...IN_PLACE,
  ...HOLDS_MAP,
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"],
  ...["additionalProperties", "unevaluatedProperties", "propertyNames"],
]);

/** Keywords that test a value and hold no schema. */
export const ASSERTIONS = new Set([
  ...["type", "enum", "const", "format", "pattern", "minLength", "maxLength"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["minItems", "maxItems", "uniqueItems", "minContains", "maxContains"],
  ...["required", "dependentRequired", "minProperties", "maxProperties"],
]);

export const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef"];

/** The schemas that one keyword holds, each with its place below the keyword. `true` and `false` are left out. */
export function schemasIn(keyword: string, value: Json | undefined): [JsonObject, Place][] {
  if (typeof value !== "object" || value === null || !HOLDS_SCHEMAS.has(keyword)) return [];
  if (!isList(value) && !HOLDS_MAP.has(keyword)) return [[value, []]];
  const found: [JsonObject, Place][] = [];
  for (const [key, item] of Object.entries(value)) {
    if (isObject(item)) found.push([item, [isList(value) ? Number(key) : key]]);
  }
  return found;
}

/** Visits a schema and all those written inside it, outermost first. */
export function walk(schema: JsonObject, place: Place, visit: (schema: JsonObject, place: Place) => void): void {
  visit(schema, place);
  for (const keyword of Object.keys(schema)) {
    for (const [inner, below] of schemasIn(keyword, schema[keyword])) walk(inner, [...place, keyword, ...below], visit);
  }
}
