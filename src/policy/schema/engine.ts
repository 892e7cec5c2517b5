import type { CodeKeywordDefinition, Format, ValidateFunction, Vocabulary } from "ajv";
import { loadBig } from "../../core/decimal.ts";
import { canonicalJson, isObject, type Json, type JsonObject, sameJson } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import { affords, spend, timed } from "../regex/allowance.ts";
import { ecmaMatcher, nativeRegex } from "../regex/matcher.ts";
import { walk } from "./keywords.ts";
import { METER } from "./normalize.ts";
import { firstUnevaluated, type Judge } from "./unevaluated.ts";

const core = once(() => require("ajv/dist/core.js") as typeof import("ajv/dist/core.js"));
const formats = once(
  () => (require("ajv-formats/dist/formats.js") as { fullFormats: Record<string, Format> }).fullFormats,
);

function isMultiple(value: number, step: number): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(step)) return value % step === 0;
  const exact = loadBig()(value);
  spend(30 + 10 * Math.abs(exact.e));
  return exact.mod(step).eq(0);
}

function hasNoRepeats(items: readonly Json[], isRequired: boolean): boolean {
  if (!isRequired) return true;
  const texts = items.map(canonicalJson);
  spend(texts.reduce((steps, text) => steps + 1 + text.length / 4, 0));
  return new Set(texts).size === items.length;
}

/** Equality that pays for the values that it has to look into. */
function same(choice: Json, value: Json): boolean {
  spend(typeof choice === "object" && typeof value === "object" ? 1 + JSON.stringify(value).length / 4 : 1);
  return sameJson(choice, value);
}

function isAmong(value: Json, choices: readonly Json[]): boolean {
  if (typeof value !== "object" || value === null) return choices.includes(value);
  return choices.some((choice) => same(choice, value));
}

function meter(value: Json): boolean {
  const isLong = typeof value === "string" || Array.isArray(value);
  spend(25 + (isLong ? value.length / 4 : isObject(value) ? Object.keys(value).length : 0));
  return true;
}

function keyword(
  name: string,
  type: "number" | "array" | [],
  holds: (value: never, setting: never) => boolean,
): CodeKeywordDefinition {
  const { _ } = core();
  return {
    keyword: name,
    type,
    error: { message: "", params: ({ schemaCode }) => _`{setting: ${schemaCode}}` },
    code: (site) => site.pass(_`${site.gen.scopeValue("func", { ref: holds })}(${site.data}, ${site.schemaCode})`),
  };
}

function unevaluated(name: string, type: "object" | "array"): CodeKeywordDefinition {
  const { _ } = core();
  return {
    keyword: name,
    type,
    error: { message: "", params: ({ params }) => _`{unevaluatedProperty: ${params.key}}` },
    code(site) {
      const judge = judgeOf(site.it.schemaEnv.root.schema as JsonObject);
      const find = (value: JsonObject) => firstUnevaluated(judge, site.parentSchema, value);
      const key = site.gen.const("key", _`${site.gen.scopeValue("func", { ref: find })}(${site.data})`);
      site.setParams({ key });
      site.fail(_`${key} !== undefined`);
    },
  };
}

function judgeOf(root: JsonObject): Judge {
  const validators = new Map<Json, ValidateFunction>();
  const fits = (schema: Json, value: Json) => {
    const validate = validators.get(schema) ?? compileSchema(JSON.stringify({ allOf: [schema], $defs: root.$defs }));
    validators.set(schema, validate);
    return meter(value) && validate(value);
  };
  const patterns = new Map<string, Json>();
  const matches = (pattern: string, key: string) => {
    if (!patterns.has(pattern)) patterns.set(pattern, { pattern });
    return fits(patterns.get(pattern) as Json, key);
  };
  return { root, fits, matches };
}

/** ajv tells patterns apart by their text. */
function guardedRegExp(source: string) {
  return { test: ecmaMatcher(nativeRegex(source)), toString: () => source };
}

/** Of ajv-formats' checks, only these can take more than linear time. */
const SLOW_FORMATS = ["url", "regex"];

/** ajv-formats takes any text in which one line is base64, or empty. */
function isBase64(text: string): boolean {
  const joined = text.replace(/\r?\n/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

function formatNamed(name: string): Format {
  if (name === "byte") return isBase64;
  const format = formats()[name] as Format;
  if (!SLOW_FORMATS.includes(name)) return format;
  const holds = format instanceof RegExp ? (text: string) => format.test(text) : (format as (text: string) => boolean);
  return (text: string) => (affords(text.length ** 3 / 8) ? holds(text) : timed(() => holds(text)));
}

/** ajv's 2020-12 build without what `normalize` makes needless: its meta-schemas, ids and dynamic references. */
function createAjv() {
  const ajv = new (core().default)({
    meta: false,
    validateSchema: false,
    addUsedSchema: false,
    strict: false,
    strictNumbers: true,
    logger: false,
    ownProperties: true,
    inlineRefs: false,
    next: true,
    // Without the loop, a missing member whose name is empty is not missed.
    loopRequired: 1,
    code: { optimize: false, regExp: Object.assign(guardedRegExp, { code: "" }) },
  });
  const vocabularies: Vocabulary[] = [
    [require("ajv/dist/vocabularies/core/ref.js").default],
    require("ajv/dist/vocabularies/validation/index.js").default,
    require("ajv/dist/vocabularies/applicator/index.js").default(true),
    require("ajv/dist/vocabularies/format/index.js").default,
    require("ajv/dist/vocabularies/next.js").default,
  ];
  for (const vocabulary of vocabularies) ajv.addVocabulary(vocabulary);
  // ajv's own refuse 19.99 as a multiple of 0.01, compare every pair of items, and trip on a key named "constructor".
  for (const own of [
    keyword("multipleOf", "number", isMultiple),
    keyword("uniqueItems", "array", hasNoRepeats),
    keyword("enum", [], isAmong),
    keyword("const", [], (value, only) => same(only, value)),
  ]) {
    ajv.removeKeyword(own.keyword as string).addKeyword(own);
  }
  // The keywords that come after a tuple are skipped for a list that does not fill it, so it goes last.
  const { before: _, ...tuple } = ajv.getKeyword("prefixItems") as CodeKeywordDefinition;
  return ajv
    .removeKeyword("prefixItems")
    .addKeyword(tuple)
    .addKeyword(unevaluated("unevaluatedProperties", "object"))
    .addKeyword(unevaluated("unevaluatedItems", "array"))
    .addKeyword(keyword(METER, [], meter));
}

const sharedAjv = once(createAjv);
const compiled = new Map<string, ValidateFunction>();

/** Compiles the text that `normalize` gives. */
export function compileSchema(text: string): ValidateFunction {
  const known = compiled.get(text);
  if (known) return known;
  const ajv = sharedAjv();
  const schema = JSON.parse(text);
  walk(schema, [], (part) => {
    const { format: name, contains, minContains = 1, minItems = 0 } = part;
    // For an empty list, ajv repeats what `contains` said of the list before.
    if (contains !== undefined) Object.assign(part, { minItems: Math.max(Number(minItems), Number(minContains)) });
    if (typeof name !== "string" || ajv.formats[name] || !Object.hasOwn(formats(), name)) return;
    ajv.addFormat(name, formatNamed(name));
  });
  const validate = ajv.compile(schema);
  compiled.set(text, validate);
  return validate;
}
