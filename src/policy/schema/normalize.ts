import { isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { ASSERTIONS, HOLDS_MAP, HOLDS_SCHEMAS, REFERENCES } from "./keywords.ts";
import { resolve } from "./references.ts";

type Draft = Record<string, Json | undefined>;

/** Our own keyword, on each schema that is referred to. Recursive unions can take exponential time, so it counts. */
export const METER = "metered";

/** Rewrites what earlier drafts and OpenAPI 3.0 spell differently. */
function modernize(draft: Draft, { nullable }: JsonObject): void {
  if (isList(draft.items)) [draft.prefixItems, draft.items] = [draft.items, draft.additionalItems];
  draft.additionalItems = undefined;
  for (const [bound, exclusive] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    if (typeof draft[exclusive] === "boolean") draft[exclusive] = draft[exclusive] ? draft[bound] : undefined;
  }
  if (nullable === true && draft.type) draft.type = [...new Set([draft.type, "null"].flat())] as string[];
}

/**
 * A schema of any draft as the text of a 2020-12 one with the same meaning, no annotations and no `$id`.
 * So one ajv serves every tool, and tools that differ only in their descriptions share a validator.
 */
export function normalize(root: JsonObject): string {
  const targets = new Map<Json, number>();

  function pointerTo(schema: Json | undefined): JsonObject {
    if (schema === undefined) throw new Error("a reference points at no schema");
    if (!targets.has(schema)) targets.set(schema, targets.size);
    return { $ref: `#/$defs/${targets.get(schema)}` };
  }

  function copy(schema: Json | undefined): Json {
    if (isList(schema)) return schema.map(copy);
    if (!isObject(schema)) return schema as Json;
    const draft: Draft = {};
    for (const [keyword, value] of Object.entries(schema)) {
      if (keyword === "$defs" || keyword === "definitions" || keyword === "contains") continue;
      if (ASSERTIONS.has(keyword)) draft[keyword] = value;
      else if (HOLDS_MAP.has(keyword)) draft[keyword] = copyEach(Object.entries(value as JsonObject));
      else if (HOLDS_SCHEMAS.has(keyword)) draft[keyword] = copy(value);
    }
    for (const keyword of REFERENCES) {
      const reference = schema[keyword];
      if (typeof reference === "string") {
        draft.allOf = [pointerTo(resolve(root, schema, reference)?.schema), ...((draft.allOf ?? []) as Json[])];
      }
    }
    // Asked directly, ajv copies the errors of all earlier items for each one that fails, in quadratic time.
    if (schema.contains !== undefined) draft.contains = { not: pointerTo({ not: schema.contains }) };
    modernize(draft, schema);
    return draft;
  }

  function copyEach(entries: [string, Json | undefined][]): JsonObject {
    return Object.fromEntries(entries.map(([name, schema]) => [name, copy(schema)]));
  }

  const top = copy(root) as JsonObject;
  const definitions: Draft = {};
  for (const [target, index] of targets) definitions[index] = { allOf: [{ [METER]: true }, copy(target)] };
  return JSON.stringify({ ...top, $defs: targets.size > 0 ? definitions : undefined });
}
