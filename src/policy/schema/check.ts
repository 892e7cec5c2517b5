import type { ErrorObject, ValidateFunction } from "ajv";
import { asText, isObject, type JsonObject, keysOf, member } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import { suggest } from "../../core/suggest.ts";
import { messageOf, quote, visible } from "../../core/text.ts";
import type { Place, Problem } from "../problem.ts";
import { nativeRegex } from "../regex/matcher.ts";
import { IN_PLACE, REFERENCES, walk } from "./keywords.ts";
import { appliedBy, follow, resolve, withApplied } from "./references.ts";

/** Made by scripts/generate-meta-schemas.mjs. */
const metaSchema = once(() => require("./meta-schema.generated.cjs") as ValidateFunction);

const DRAFTS = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

function metaProblem(schema: JsonObject, start: Place, { instancePath, params, message }: ErrorObject): Problem {
  const { value, place } = follow(schema, start, instancePath);
  if (params.allowedValues) {
    const help = suggest(asText(value), params.allowedValues);
    return { place, message: `${quote(value ?? null)} is not a JSON Schema type`, help };
  }
  const wanted = [params.type].flat().join(" or ");
  const expected = wanted === "object or boolean" ? 'must be a schema, such as {"type": "string"}' : message;
  const help =
    place.at(-1) === "required" ? 'List the names beside "properties", as in "required": ["name"].' : undefined;
  return { place, message: `In a schema, ${quote(place.at(-1) ?? "")} ${expected?.replace("NOT", "not")}`, help };
}

function shapeProblems(schema: JsonObject, place: Place): Problem[] {
  const validate = metaSchema();
  if (validate(schema)) return [];
  const errors = (validate.errors ?? []).filter((error) => error.keyword !== "if");
  const byPlace = new Map(errors.map((error) => [error.instancePath, error]));
  return [...byPlace.values()].map((error) => metaProblem(schema, place, error));
}

function patternProblems(pattern: string, place: Place, atKey: boolean): Problem[] {
  try {
    nativeRegex(pattern);
    return [];
  } catch (error) {
    return [{ place, atKey, message: visible(messageOf(error)), help: "Schema patterns use ECMAScript's syntax." }];
  }
}

/** What the meta-schema lets through, but could not be enforced as written. */
function keywordProblems(schema: JsonObject, place: Place): Problem[] {
  const problems =
    typeof schema.pattern === "string" ? patternProblems(schema.pattern, [...place, "pattern"], false) : [];
  for (const pattern of keysOf(schema.patternProperties)) {
    problems.push(...patternProblems(pattern, [...place, "patternProperties", pattern], true));
  }
  if (schema.$async) {
    problems.push({ place: [...place, "$async"], atKey: true, message: "A schema cannot be asynchronous" });
  }
  if (member(schema.properties, "__proto__") !== undefined) {
    problems.push({
      place: [...place, "properties", "__proto__"],
      atKey: true,
      message: 'A property cannot be named "__proto__"',
    });
  }
  if (place.length > 0 && schema.$id && (schema.$dynamicAnchor || schema.$recursiveAnchor)) {
    const message = "A dynamic anchor in an embedded schema is not supported";
    problems.push({ place: [...place, "$id"], message, help: 'Use "$ref".' });
  }
  return problems;
}

function danglingReference(root: JsonObject, reference: string, place: Place): Problem {
  const local = ["$defs", "definitions"].flatMap((keyword) =>
    keysOf(root[keyword]).map((name) => `#/${keyword}/${name}`),
  );
  const help = reference.startsWith("#")
    ? suggest(reference, local)
    : 'Nothing is fetched. Copy the schema into "$defs".';
  return { place, message: `${quote(reference)} points at no schema in this one`, help };
}

function topProblems({ type, $schema }: JsonObject): Problem[] {
  const problems: Problem[] = [];
  if (type !== undefined && ![type].flat().includes("object")) {
    const help = 'Write "type": "object", and name each argument under "properties".';
    problems.push({ place: ["type"], message: "A tool's arguments are always an object", help });
  }
  if (typeof $schema === "string" && !DRAFTS.test($schema)) {
    const help = 'Leave "$schema" out, or use "https://json-schema.org/draft/2020-12/schema".';
    problems.push({ place: ["$schema"], message: `${quote($schema)} is not a known draft of JSON Schema`, help });
  }
  return problems;
}

/** All that is wrong with a tool's schema. One without problems compiles. Places are relative to the schema. */
export function schemaProblems(root: JsonObject): Problem[] {
  const problems: Problem[] = [];
  const seen = new Set<JsonObject>();
  // A reference may point below an unknown keyword, such as OpenAPI's "components", where no walk goes.
  const starts: [JsonObject, Place][] = [[root, []]];

  function visit(schema: JsonObject, place: Place): void {
    seen.add(schema);
    problems.push(...keywordProblems(schema, place));
    for (const keyword of REFERENCES) {
      const reference = schema[keyword];
      if (typeof reference !== "string") continue;
      const target = resolve(root, schema, reference);
      if (!target) problems.push(danglingReference(root, reference, [...place, keyword]));
      else if (isObject(target.schema)) starts.push([target.schema, target.place]);
      if (withApplied(root, appliedBy(root, schema, []), IN_PLACE).includes(schema)) {
        problems.push({
          place: [...place, keyword],
          message: "This reference leads back to itself, for the same value",
        });
      }
    }
  }

  for (const [schema, place] of starts) {
    if (seen.has(schema)) continue;
    problems.push(...shapeProblems(schema, place));
    walk(schema, place, visit);
  }
  const isNew = ({ place }: Problem) => !problems.some((known) => known.place[0] === place[0]);
  return [...problems, ...topProblems(root).filter(isNew)];
}
