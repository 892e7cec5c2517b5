import { asText, isList, isObject, itemsOf, type Json, type JsonObject, member } from "../../core/json.ts";
import { follow, resolved } from "./document.ts";

const words = (text: string) => new Set(text.split(" "));
const SUBSCHEMA = words(
  "items not if then else contains propertyNames additionalProperties unevaluatedProperties unevaluatedItems",
);
const SUBSCHEMA_LIST = words("allOf anyOf oneOf prefixItems");
const SUBSCHEMA_MAP = words("properties patternProperties dependentSchemas");
const NOTES = words("title description default deprecated");
const PLAIN = words(
  "type enum const format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf " +
    "minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required dependentRequired",
);
/** Writing references out in place can grow exponentially. Past this many schemas they go to `$defs`. */
const INLINED_SCHEMAS = 500;

type Schema = Record<string, Json | undefined>;

/** Turns the schemas of one operation into self-contained JSON Schema 2020-12. */
export class SchemaConverter {
  readonly #document: JsonObject;
  readonly #shared = new Map<string, string>();
  readonly #open = new Set<string>();
  #converted = 0;

  constructor(document: JsonObject) {
    this.#document = document;
  }

  convert(node: Json | undefined): Json {
    if (!isObject(node)) return node !== false && {};
    this.#converted++;
    const { $ref, ...rest } = node;
    const own = this.#keywords(rest);
    const schema = typeof $ref === "string" ? combine(this.#reference($ref), own) : own;
    return node.nullable === true ? orNull(schema) : schema;
  }

  /** The schemas that `convert` referred to instead of writing them out. Call it last. */
  definitions(): JsonObject | undefined {
    const definitions: Schema = {};
    // Converting one may add others, which this loop then visits.
    for (const [reference, name] of this.#shared) {
      this.#open.add(reference);
      definitions[name] = this.convert(follow(this.#document, reference));
    }
    return this.#shared.size > 0 ? definitions : undefined;
  }

  #reference(reference: string): Json {
    if (this.#open.has(reference) || this.#converted > INLINED_SCHEMAS) {
      let name = reference.slice(reference.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "_");
      if ([...this.#shared.values()].includes(name)) name += `_${this.#shared.size}`;
      if (!this.#shared.has(reference)) this.#shared.set(reference, name);
      return { $ref: `#/$defs/${this.#shared.get(reference)}` };
    }
    this.#open.add(reference);
    const schema = this.convert(follow(this.#document, reference));
    this.#open.delete(reference);
    return schema;
  }

  #keywords(node: JsonObject): Schema {
    const schema: Schema = {};
    const readOnly = Object.keys(node.properties ?? {}).filter(
      (name) => resolved(this.#document, member(node.properties, name)).readOnly === true,
    );
    for (const [key, value] of Object.entries(node)) {
      if (PLAIN.has(key) || NOTES.has(key)) schema[key] = value;
      else if (SUBSCHEMA.has(key)) schema[key] = typeof value === "boolean" ? value : this.convert(value);
      else if (SUBSCHEMA_LIST.has(key) && isList(value)) schema[key] = value.map((item) => this.convert(item));
      else if (SUBSCHEMA_MAP.has(key) && isObject(value)) {
        const entries = Object.entries(value).filter(([name]) => !readOnly.includes(name));
        schema[key] = Object.fromEntries(entries.map(([name, item]) => [name, this.convert(item)]));
      }
    }
    if (isList(schema.required)) schema.required = schema.required.filter((name) => !readOnly.includes(asText(name)));
    else delete schema.required;
    moveExclusiveBound(schema, "exclusiveMinimum", "minimum");
    moveExclusiveBound(schema, "exclusiveMaximum", "maximum");
    return schema;
  }
}

/** OpenAPI 3.0 marks a bound as exclusive with a boolean beside it. */
function moveExclusiveBound(schema: Schema, exclusive: string, bound: string): void {
  if (typeof schema[exclusive] !== "boolean") return;
  if (schema[exclusive] && schema[bound] !== undefined) {
    schema[exclusive] = schema[bound];
    delete schema[bound];
  } else delete schema[exclusive];
}

function combine(target: Json, beside: Schema): JsonObject {
  if (isObject(target) && Object.keys(beside).every((key) => NOTES.has(key))) return { ...target, ...beside };
  return { ...beside, allOf: [target, ...itemsOf(beside.allOf)] };
}

function orNull(schema: JsonObject): JsonObject {
  if (typeof schema.type !== "string" || schema.allOf || schema.anyOf || schema.oneOf) {
    return { anyOf: [schema, { type: "null" }] };
  }
  const choices = isList(schema.enum) && !schema.enum.includes(null) && { enum: [...schema.enum, null] };
  return { ...schema, type: [schema.type, "null"], ...choices };
}

export interface Fields {
  readonly properties: JsonObject;
  readonly required: readonly Json[];
}

/** The fields of a schema that says nothing else, so that they can be arguments of their own, to pin and to scope. */
export function plainFields(schema: Json): Fields | undefined {
  if (!isObject(schema)) return undefined;
  const { type, properties, required, additionalProperties, allOf, ...rest } = schema;
  const isPlain = [type ?? "object"].flat().includes("object") && Object.keys(rest).every((key) => NOTES.has(key));
  if (!isPlain || additionalProperties) return undefined;
  let fields = { properties: isObject(properties) ? properties : {}, required: itemsOf(required) };
  for (const part of itemsOf(allOf).map(plainFields)) {
    if (!part || Object.keys(part.properties).some((name) => Object.hasOwn(fields.properties, name))) return undefined;
    fields = {
      properties: { ...fields.properties, ...part.properties },
      required: [...fields.required, ...part.required],
    };
  }
  return fields;
}
