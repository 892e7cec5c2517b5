// Compiles the meta-schema ahead of time, so that loading a policy does not have to load ajv.
import { renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const Ajv = require("ajv");
const standaloneCode = require("ajv/dist/standalone");

const OUTPUT = fileURLToPath(new URL("../src/policy/schema/meta-schema.generated.cjs", import.meta.url));

const ref = (name) => ({ $ref: `#/definitions/${name}` });
const each = (keywords, shape) => Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, shape]));
// biome-ignore lint/suspicious/noThenProperty: this is JSON Schema's keyword
const listOr = (list, otherwise) => ({ if: { type: "array" }, then: list, else: otherwise });
const schema = { $ref: "#" };

// Real tools mix the drafts and seldom say which they use, so one meta-schema takes the keywords of them all.
const META_SCHEMA = {
  type: ["object", "boolean"],
  definitions: {
    count: { type: "integer", minimum: 0 },
    names: { type: "array", items: { type: "string" } },
    schemaList: { type: "array", minItems: 1, items: schema },
    schemaMap: { type: "object", additionalProperties: schema },
    type: { enum: ["array", "boolean", "integer", "null", "number", "object", "string"] },
  },
  properties: {
    ...each("$id $schema $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef", { type: "string" }),
    ...each("title description pattern format", { type: "string" }),
    ...each("minimum maximum", { type: "number" }),
    ...each("exclusiveMinimum exclusiveMaximum", { type: ["number", "boolean"] }),
    ...each("minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", ref("count")),
    ...each("not if then else contains propertyNames additionalItems unevaluatedItems", schema),
    ...each("additionalProperties unevaluatedProperties", schema),
    ...each("allOf anyOf oneOf prefixItems", ref("schemaList")),
    ...each("properties patternProperties dependentSchemas $defs definitions", ref("schemaMap")),
    type: listOr({ minItems: 1, items: ref("type") }, ref("type")),
    items: listOr({ items: schema }, schema),
    enum: { type: "array", minItems: 1 },
    multipleOf: { type: "number", exclusiveMinimum: 0 },
    uniqueItems: { type: "boolean" },
    required: ref("names"),
    dependentRequired: { type: "object", additionalProperties: ref("names") },
    dependencies: { type: "object", additionalProperties: listOr(ref("names"), schema) },
  },
};

const ajv = new Ajv({
  allErrors: true,
  strict: false,
  strictNumbers: true,
  inlineRefs: false,
  code: { source: true },
});
// Renamed into place, since a build and a test run may overlap.
writeFileSync(`${OUTPUT}.${process.pid}`, standaloneCode(ajv, ajv.compile(META_SCHEMA)));
renameSync(`${OUTPUT}.${process.pid}`, OUTPUT);
