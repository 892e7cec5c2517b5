// ajv's own `unevaluatedProperties` and `unevaluatedItems` count what a failed branch, or an earlier item, looked at.
import { isList, isObject, type Json, type JsonObject, member } from "../../core/json.ts";
import { schemasIn } from "./keywords.ts";
import { resolve } from "./references.ts";

type Container = JsonObject | readonly Json[];

/** A normalized schema, with a way to test a value against any part of it. */
export interface Judge {
  readonly root: JsonObject;
  fits(schema: Json, value: Json): boolean;
  matches(pattern: string, key: string): boolean;
}

/** The first key or position that is left to the schema's `unevaluated…` keyword, and does not fit it. */
export function firstUnevaluated(judge: Judge, schema: JsonObject, value: Container): string | undefined {
  const rest = isList(value) ? "unevaluatedItems" : "unevaluatedProperties";
  const parts = new Set([schema]);
  for (const part of parts) for (const inner of applied(judge, part, value)) parts.add(inner);
  const all = [...parts];
  if (all.some((part) => part !== schema && part[rest] !== undefined)) return undefined;
  const evaluates = isList(value) ? evaluatesItem : evaluatesMember;
  const isLeft = (key: string, item: Json) => !all.some((part) => evaluates(judge, part, key, item));
  const entries = Object.entries(value) as [string, Json][];
  return entries.find(([key, item]) => isLeft(key, item) && !judge.fits(schema[rest] as Json, item))?.[0];
}

/** The schemas that hold for the same value, given that `schema` does. */
function applied({ root, fits }: Judge, schema: JsonObject, value: Container): JsonObject[] {
  const within = (keyword: string) => schemasIn(keyword, schema[keyword]).map(([inner]) => inner);
  const target = typeof schema.$ref === "string" ? resolve(root, schema, schema.$ref)?.schema : undefined;
  const branches = [...within("anyOf"), ...within("oneOf")].filter((inner) => fits(inner, value));
  const clauses = schema.if === undefined ? [] : fits(schema.if, value) ? [schema.if, schema.then] : [schema.else];
  const dependents = [schema.dependentSchemas, schema.dependencies]
    .filter(isObject)
    .flatMap(Object.entries)
    .flatMap(([name, inner]) => (member(value, name) === undefined ? [] : [inner]));
  return [target, ...within("allOf"), ...branches, ...clauses, ...dependents].filter(isObject);
}

function evaluatesMember({ matches }: Judge, part: JsonObject, key: string): boolean {
  if (part.additionalProperties !== undefined || member(part.properties, key) !== undefined) return true;
  return Object.keys(part.patternProperties ?? {}).some((pattern) => matches(pattern, key));
}

function evaluatesItem({ fits }: Judge, { items, prefixItems, contains }: JsonObject, at: string, item: Json): boolean {
  if (items !== undefined || (isList(prefixItems) && Number(at) < prefixItems.length)) return true;
  return contains !== undefined && fits(contains, item);
}
