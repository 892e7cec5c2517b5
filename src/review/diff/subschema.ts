// Proves that every value which one JSON Schema admits, another admits too. Both must be normalized.
import {
  canonicalJson,
  isList,
  isObject,
  type Json,
  type JsonObject,
  keysOf,
  member,
  sameJson,
} from "../../core/json.ts";
import { shorten } from "../../core/text.ts";
import { METER } from "../../policy/schema/normalize.ts";
import { beyond } from "./finding.ts";

/** A demand of the outer schema that the inner one was not proved to meet. */
interface Gap {
  readonly path: readonly string[];
  readonly demand: string;
}

/** Unions and references can multiply the work. Past this many steps the proof is given up. */
const MOST_STEPS = 200_000;

/** Keywords whose meaning depends on others beside them. */
const TOGETHER = [
  ["if", "then", "else"],
  ["contains", "minContains", "maxContains"],
];

const listOf = (value: Json | undefined): readonly Json[] =>
  value === undefined ? [] : isList(value) ? value : [value];
const valuesOf = (schema: JsonObject) =>
  schema.const === undefined ? (schema.enum as Json[] | undefined) : [schema.const];
const texts = (values: readonly Json[]) => values.map(canonicalJson);

function typeOf(value: Json): string {
  if (value === null) return "null";
  return isList(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
}

type Test = (demand: never, inner: JsonObject) => boolean;

const atMost =
  (keyword: string): Test =>
  (most: number, inner) =>
    Number(inner[keyword] ?? Infinity) <= most;
const atLeast =
  (keyword: string): Test =>
  (least: number, inner) =>
    Number(inner[keyword] ?? 0) >= least;

/** `sign` is 1 for an upper bound and -1 for a lower one. */
function bound(sign: 1 | -1, isExclusive: boolean): Test {
  const [inclusive, exclusive] = sign > 0 ? ["maximum", "exclusiveMaximum"] : ["minimum", "exclusiveMinimum"];
  return (limit: number, inner) => {
    const isInside = (value: Json | undefined, mayTouch: boolean) =>
      typeof value === "number" && (sign * value < sign * limit || (mayTouch && value === limit));
    if (isInside(inner[inclusive], !isExclusive) || isInside(inner[exclusive], true)) return true;
    return valuesOf(inner)?.every((value) => typeof value !== "number" || isInside(value, !isExclusive)) ?? false;
  };
}

const among: Test = (choices: Json[], inner) => {
  const values = valuesOf(inner);
  return values !== undefined && beyond(texts(values), texts(choices)).length === 0;
};

const ASSERTIONS: Record<string, Test> = {
  type: (demand: Json, inner) => {
    const types = valuesOf(inner)?.map(typeOf);
    const allowed = listOf(demand).flatMap((type) => (type === "number" ? [type, "integer"] : [type]));
    return [inner.type && listOf(inner.type), types].some(
      (given) => isList(given) && beyond(given, allowed).length === 0,
    );
  },
  enum: among,
  const: (only: Json, inner) => among([only] as never, inner),
  required: (names: Json[], inner) => beyond(names, listOf(inner.required)).length === 0,
  uniqueItems: (isDemanded: boolean, inner) => !isDemanded || inner.uniqueItems === true,
  maximum: bound(1, false),
  exclusiveMaximum: bound(1, true),
  minimum: bound(-1, false),
  exclusiveMinimum: bound(-1, true),
  ...Object.fromEntries(["maxLength", "maxItems", "maxProperties"].map((keyword) => [keyword, atMost(keyword)])),
  ...Object.fromEntries(["minLength", "minItems", "minProperties"].map((keyword) => [keyword, atLeast(keyword)])),
  $defs: () => true,
  [METER]: () => true,
};

export function firstGap(outerRoot: JsonObject, innerRoot: JsonObject): Gap | undefined {
  const target = (root: JsonObject, pointer: Json) => member(root.$defs, String(pointer).slice("#/$defs/".length));
  const sharesDefinitions = sameJson(outerRoot.$defs, innerRoot.$defs);
  /** References that are being followed. Meeting the same pair again, deeper in the value, adds no demand. */
  const assumed: [pointer: Json, inner: Json, depth: number][] = [];
  let steps = 0;

  function gapIn(outer: Json | undefined, inner: Json | undefined, path: readonly string[]): Gap | undefined {
    if (outer === undefined || outer === true || inner === false) return undefined;
    if (!isObject(outer)) return { path, demand: "being absent" };
    for (const keyword of Object.keys(outer)) {
      const gap = keywordGap(keyword, outer, isObject(inner) ? inner : ANYTHING, path);
      if (gap !== undefined) return gap;
    }
    return undefined;
  }

  /** The inner schema meets a demand by itself, by a schema that it includes, or by each of its choices. */
  function keywordGap(keyword: string, outer: JsonObject, inner: JsonObject, path: readonly string[]): Gap | undefined {
    if (++steps > MOST_STEPS) throw new RangeError();
    const gap = ownGap(keyword, outer, inner, path);
    if (gap === undefined) return undefined;
    const meets = (part: Json | undefined) =>
      part === false || (isObject(part) && keywordGap(keyword, outer, part, path) === undefined);
    const included = [...listOf(inner.allOf), inner.$ref && target(innerRoot, inner.$ref)];
    const isMet = included.some(meets) || [inner.anyOf, inner.oneOf].some((each) => isList(each) && each.every(meets));
    return isMet ? undefined : gap;
  }

  function ownGap(keyword: string, outer: JsonObject, inner: JsonObject, path: readonly string[]): Gap | undefined {
    const demand = outer[keyword] as Json;
    const unless = (isMet: boolean) =>
      isMet ? undefined : { path, demand: `"${keyword}": ${shorten(JSON.stringify(demand), 80)}` };
    const hasPatterns = (schema: JsonObject) => schema.patternProperties !== undefined;
    const rest = hasPatterns(inner) ? true : inner.additionalProperties;
    const memberGap = (schema: Json | undefined, name: string) =>
      gapIn(schema, member(inner.properties, name) ?? rest, [...path, name]);
    switch (keyword) {
      case "allOf":
        return firstOf(listOf(demand), (part) => gapIn(part, inner, path));
      case "anyOf":
        return unless(listOf(demand).some((choice) => gapIn(choice, inner, path) === undefined));
      case "$ref":
        return referenceGap(demand, inner, path);
      case "properties":
        return firstOf(keysOf(demand), (name) => memberGap(member(demand, name), name));
      case "additionalProperties":
        return (
          unless(
            demand === true || beyond(keysOf(inner.patternProperties), keysOf(outer.patternProperties)).length === 0,
          ) ??
          gapIn(demand, inner.additionalProperties, [...path, "*"]) ??
          firstOf(beyond(keysOf(inner.properties), keysOf(outer.properties)), (name) => memberGap(demand, name))
        );
      case "items": {
        const leading = listOf(inner.prefixItems).slice(listOf(outer.prefixItems).length);
        return firstOf([...leading, inner.items], (item) => gapIn(demand, item, [...path, "[*]"]));
      }
      default: {
        const test = member(ASSERTIONS, keyword) as Test | undefined;
        return unless(test ? test(demand as never, inner) : isRepeated(keyword, outer, inner));
      }
    }
  }

  function referenceGap(pointer: Json, inner: JsonObject, path: readonly string[]): Gap | undefined {
    if (assumed.some((each) => each[0] === pointer && each[1] === inner && each[2] < path.length)) return undefined;
    assumed.push([pointer, inner, path.length]);
    const gap = gapIn(target(outerRoot, pointer), inner, path);
    assumed.pop();
    return gap;
  }

  /** Any other keyword is met only by saying the same. */
  function isRepeated(keyword: string, outer: JsonObject, inner: JsonObject): boolean {
    const keywords = keyword.startsWith("unevaluated")
      ? [...Object.keys(outer), ...Object.keys(inner)]
      : (TOGETHER.find((group) => group.includes(keyword)) ?? [keyword]);
    const spell = (schema: JsonObject, key: string) =>
      key === "oneOf"
        ? texts(listOf(schema.oneOf)).sort().join()
        : String(schema[key] !== undefined && canonicalJson([schema[key]]));
    return keywords.every(
      (key) => spell(outer, key) === spell(inner, key) && (sharesDefinitions || !spell(outer, key).includes('"$ref"')),
    );
  }

  try {
    return gapIn(outerRoot, innerRoot, []);
  } catch (error) {
    if (error instanceof RangeError) return { path: [], demand: "the old one, which is too intricate to compare" };
    throw error;
  }
}

const ANYTHING: JsonObject = {};

function firstOf<Item>(items: readonly Item[], gapOf: (item: Item) => Gap | undefined): Gap | undefined {
  for (const item of items) {
    const gap = gapOf(item);
    if (gap !== undefined) return gap;
  }
  return undefined;
}
