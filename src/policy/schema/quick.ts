import { DURATION } from "../../core/duration.ts";
import { isList, isObject, type Json, type JsonObject, member } from "../../core/json.ts";
import { ecmaMatcher, nativeRegex } from "../regex/matcher.ts";

/** True means that the value is valid. False only means that ajv must look. */
type Pass = (value: Json) => boolean;

const unsure: Pass = () => false;

const TYPES: Record<string, Pass> = {
  string: (value) => typeof value === "string",
  number: Number.isFinite,
  integer: Number.isInteger,
  boolean: (value) => typeof value === "boolean",
  null: (value) => value === null,
  array: isList,
  object: isObject,
};

function some(passes: readonly Pass[]): Pass {
  return passes.length === 1 ? (passes[0] as Pass) : (value) => passes.some((pass) => pass(value));
}

function every(passes: readonly Pass[]): Pass {
  if (passes.length === 1) return passes[0] as Pass;
  return (value) => {
    for (const pass of passes) if (!pass(value)) return false;
    return true;
  };
}

function admitsType(schema: Json): Pass {
  const type = member(schema, "type");
  return type === undefined ? () => true : some([type].flat().map((name) => TYPES[String(name)] ?? (() => true)));
}

/** `properties`, `additionalProperties`, `required` and the type `object`, in one walk over the value's members. */
function members(schema: JsonObject): Pass {
  const mustBeObject = schema.type === "object";
  const required = new Set(schema.required as string[] | undefined);
  const other = { name: "", pass: quickPass(schema.additionalProperties ?? true), isRequired: false };
  const named = new Map<string, typeof other>();
  /** As they were first met. Most values have their members in one order, which spares looking them up. */
  const inOrder: (typeof other)[] = [];
  /** Built when a value first has the member. */
  function checkFor(name: string): typeof other {
    const own = member(schema.properties, name);
    if (own === undefined && !required.has(name)) return other;
    const check = { name, pass: own === undefined ? other.pass : quickPass(own), isRequired: required.has(name) };
    named.set(name, check);
    inOrder.push(check);
    return check;
  }
  return (value) => {
    if (!isObject(value)) return !mustBeObject;
    let missing = required.size;
    let place = 0;
    for (const name in value) {
      const usual = inOrder[place++];
      const { pass, isRequired } = usual?.name === name ? usual : (named.get(name) ?? checkFor(name));
      const item = value[name];
      if (item === undefined || !pass(item)) return false;
      if (isRequired) missing--;
    }
    return missing === 0;
  };
}

const MEMBER_KEYWORDS = ["properties", "additionalProperties", "required"];

const KEYWORDS: Record<string, (setting: never) => Pass> = {
  type: (type: string | string[]) => some([type].flat().map((name) => TYPES[name] ?? unsure)),
  enum: (choices: Json[]) => (value) => choices.includes(value),
  const: (only: Json) => (value) => value === only,
  anyOf: (schemas: Json[]) => some(schemas.map(quickPass)),
  // A refusal is only a doubt, so the other branches must be ruled out by their types.
  oneOf: (schemas: Json[]) => {
    const branches = schemas.map((schema) => ({ pass: quickPass(schema), admits: admitsType(schema) }));
    return (value) => {
      const open = branches.filter(({ admits }) => admits(value));
      return open.length === 1 && open[0]?.pass(value) === true;
    };
  },
  minimum: (bound: number) => (value) => typeof value !== "number" || value >= bound,
  maximum: (bound: number) => (value) => typeof value !== "number" || value <= bound,
  exclusiveMinimum: (bound: number) => (value) => typeof value !== "number" || value > bound,
  exclusiveMaximum: (bound: number) => (value) => typeof value !== "number" || value < bound,
  // Lengths are in code points, and each takes one or two units.
  minLength: (least: number) => (value) => typeof value !== "string" || value.length >= 2 * least - 1,
  maxLength: (most: number) => (value) => typeof value !== "string" || value.length <= most,
  pattern: (source: string) => {
    // The one pattern in the policy's own schema needs no guard against slow matching.
    const matches =
      source === DURATION.source ? (text: string) => DURATION.test(text) : ecmaMatcher(nativeRegex(source));
    return (value) => typeof value !== "string" || matches(value);
  },
  minItems: (least: number) => (value) => !isList(value) || value.length >= least,
  maxItems: (most: number) => (value) => !isList(value) || value.length <= most,
  items: (schema: Json) => {
    const pass = quickPass(schema);
    return (value) => !isList(value) || value.every(pass);
  },
  propertyNames: (schema: Json) => {
    const pass = quickPass(schema);
    return (value) => !isObject(value) || Object.keys(value).every(pass);
  },
};

/**
 * Accepts valid values of a plain, normalized schema. Most calls are such, and loading ajv and compiling a schema
 * would cost them more than all the rest of a first decision. Every refusal is still ajv's.
 */
export function quickPass(schema: Json): Pass {
  if (!isObject(schema)) return schema === true ? () => true : unsure;
  const keywords = Object.keys(schema).filter((keyword) => keyword !== "description");
  const others = keywords.filter(
    (keyword) => !MEMBER_KEYWORDS.includes(keyword) && !(keyword === "type" && schema.type === "object"),
  );
  const passes = others.map((keyword) => KEYWORDS[keyword]?.(schema[keyword] as never) ?? unsure);
  return every(others.length < keywords.length ? [...passes, members(schema)] : passes);
}
