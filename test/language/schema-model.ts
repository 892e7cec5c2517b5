// JSON Schema 2020-12 without references, read straight from the specification: slow, and sharing nothing with ajv.
import { isDeepStrictEqual as same } from "node:util";

const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const within = (count, least = 0, most = Infinity) => count >= least && count <= most;

/** The keys or positions that the schema evaluated, or undefined if the value does not fit it. */
export function evaluate(schema, value) {
  if (typeof schema === "boolean") return schema ? new Set() : undefined;
  const seen = new Set();
  let fits = holds(schema, value);
  const passes = (inner) => {
    const found = evaluate(inner, value);
    for (const key of found ?? []) seen.add(key);
    return found !== undefined;
  };
  const must = (condition) => {
    fits &&= condition;
  };
  const apply = (inner, keys) => {
    for (const key of inner === undefined ? [] : keys) must(seen.add(key) && !!evaluate(inner, value[key]));
  };

  const keys = Array.isArray(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : [];
  const unseen = () => keys.filter((key) => !seen.has(key));
  const only = (test) => keys.filter(test);
  if (Array.isArray(value)) {
    for (const [at, inner] of schema.prefixItems?.entries() ?? []) apply(inner, keys.slice(at, at + 1));
    apply(schema.items, unseen());
    if (schema.contains !== undefined) {
      const found = only((at) => evaluate(schema.contains, value[at]));
      must(within(found.length, schema.minContains ?? 1, schema.maxContains));
      apply(true, found);
    }
  } else if (isMap(value)) {
    for (const [name, inner] of Object.entries(schema.properties ?? {}))
      apply(
        inner,
        only((key) => key === name),
      );
    for (const [pattern, inner] of Object.entries(schema.patternProperties ?? {})) {
      apply(
        inner,
        only((key) => new RegExp(pattern, "u").test(key)),
      );
    }
    apply(schema.additionalProperties, unseen());
    must(keys.every((key) => evaluate(schema.propertyNames ?? true, key)));
    for (const [name, inner] of Object.entries(schema.dependentSchemas ?? {}))
      must(!keys.includes(name) || passes(inner));
  }

  if (schema.allOf) must(schema.allOf.every(passes));
  if (schema.anyOf) must(schema.anyOf.filter(passes).length > 0);
  if (schema.oneOf) must(schema.oneOf.filter(passes).length === 1);
  if (schema.not !== undefined) must(!evaluate(schema.not, value));
  if (schema.if !== undefined) must(passes((passes(schema.if) ? schema.then : schema.else) ?? true));
  apply(Array.isArray(value) ? schema.unevaluatedItems : schema.unevaluatedProperties, unseen());
  return fits ? seen : undefined;
}

/** The keywords that hold no schema. */
function holds(schema, value) {
  const isType = (type) => (type === "integer" ? Number.isInteger(value) : type === typeOf(value));
  if (schema.type && ![schema.type].flat().some(isType)) return false;
  if (schema.enum && !schema.enum.some((choice) => same(choice, value))) return false;
  if ("const" in schema && !same(schema.const, value)) return false;
  switch (typeOf(value)) {
    case "number": {
      const { minimum = -Infinity, maximum, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema;
      return within(value, minimum, maximum) && value > exclusiveMinimum && value < exclusiveMaximum;
    }
    case "string":
      return (
        within([...value].length, schema.minLength, schema.maxLength) &&
        new RegExp(schema.pattern ?? "", "u").test(value)
      );
    case "array": {
      const repeats = value.some((item, at) => value.slice(0, at).some((other) => same(item, other)));
      return within(value.length, schema.minItems, schema.maxItems) && !(schema.uniqueItems && repeats);
    }
    case "object": {
      const keys = Object.keys(value);
      const dependents = Object.entries(schema.dependentRequired ?? {}).filter(([name]) => keys.includes(name));
      const needed = [...(schema.required ?? []), ...dependents.flatMap(([, names]) => names)];
      return (
        within(keys.length, schema.minProperties, schema.maxProperties) && needed.every((name) => keys.includes(name))
      );
    }
    default:
      return true;
  }
}
