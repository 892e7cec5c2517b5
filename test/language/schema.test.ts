import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deepFreeze } from "../../src/core/json.ts";
import { renewAllowance } from "../../src/policy/regex/allowance.ts";
import { argumentsAt, listedSchema, namedArguments } from "../../src/policy/schema/arguments.ts";
import { schemaProblems } from "../../src/policy/schema/check.ts";
import { compileSchema } from "../../src/policy/schema/engine.ts";
import { normalize } from "../../src/policy/schema/normalize.ts";
import { quickPass } from "../../src/policy/schema/quick.ts";
import { keywordTypos } from "../../src/policy/schema/typos.ts";
import { argumentValidator } from "../../src/policy/schema/validator.ts";
import { evaluate } from "./schema-model.ts";

const one = (schema, rest = {}) => deepFreeze({ type: "object", properties: { v: schema }, ...rest });
const missOf = (schema, v, rest = {}) => argumentValidator(one(schema, rest))({ v });

describe("validation", () => {
  test.each([
    [{ multipleOf: 0.01 }, 19.99, 19.991],
    [
      { uniqueItems: true },
      [{ a: 1 }, { a: "1" }],
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
    [{ items: [{ type: "string" }], additionalItems: false }, ["a"], ["a", 1]],
    [{ prefixItems: [{ type: "string" }], items: false }, ["a"], [1]],
    [{ minimum: 1, exclusiveMinimum: true }, 2, 1],
    [{ type: "string", nullable: true }, null, 1],
    [{ required: ["constructor"] }, { constructor: 1 }, {}],
    [{ contains: { const: 1 }, minContains: 2 }, [1, 1], [1, 2]],
    [{ properties: { a: {} }, unevaluatedProperties: false }, { a: 1 }, { b: 1 }],
    [{ prefixItems: [{}, {}, { type: "string" }], uniqueItems: true }, [1, 2], [1, 1]],
    [{ prefixItems: [{ type: "number" }], contains: { const: 1 }, unevaluatedItems: false }, [2, 1], [2, 1, 3]],
    [{ items: { contains: { const: 1 } } }, [[1], [1]], [[1], []]],
    [{ anyOf: [{}, { prefixItems: [{ const: 1 }] }], unevaluatedItems: false }, [1], [2]],
    [
      { if: { properties: { a: { const: 1 } } }, else: { minProperties: 1 }, unevaluatedProperties: false },
      { a: 1 },
      { a: 2 },
    ],
    [
      { $ref: "#/properties/v/$defs/a", $defs: { a: { patternProperties: { a: {} } } }, unevaluatedProperties: false },
      { a: 1 },
      { b: 1 },
    ],
    [{ required: [""] }, { "": 1 }, {}],
    [{ format: "byte" }, "YWJj\r\nZA==", "not base64\n"],
    [{ dependencies: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }],
    [{ format: "email" }, "a@example.com", "a"],
    [{ format: "date" }, "2030-02-28", "2030-02-30"],
    [{ format: "int32" }, 1, 2 ** 31],
    [{ format: "constructor", type: "string", id: "x", nullable: false }, "a", 1],
    [{ pattern: "^id\\:[0-9]+$" }, "id:7", "x"],
    [{ pattern: "^(a+)+$" }, "a".repeat(60), `${"a".repeat(60)}!`],
    [{ $id: "urn:a", $ref: "#n", $defs: { n: { $anchor: "n", type: "number" } } }, 1, "1"],
    [{ items: [{ type: "number" }, { $ref: "#/properties/v/items/0" }] }, [1, 2], [1, "2"]],
    [{ $ref: "#" }, { v: {} }, { v: 1 }],
    [{ const: { valueOf: 1, constructor: {} } }, { valueOf: 1, constructor: {} }, { valueOf: 2, constructor: {} }],
    [{ not: { enum: [{ constructor: {} }, 1] } }, { toString: 1 }, { constructor: {} }],
  ])("%j", (schema, good, bad) => {
    expect(schemaProblems(one(schema))).toEqual([]);
    expect(missOf(schema, good)).toBeUndefined();
    expect(missOf(schema, bad).why).toContain("fail the schema's");
  });

  test("a name that only a branch or `required` gives is known, unless the schema closes itself", () => {
    const schema = { properties: { a: { type: "number" } }, required: ["b"], anyOf: [{ properties: { c: {} } }] };
    const passes = (each, args) => argumentValidator(each)(args) === undefined;
    const calls = [
      { a: 1, b: 1, c: 1 },
      { a: "1", b: 1 },
      { b: 1, d: 1 },
    ];
    expect(calls.map((args) => passes(schema, args))).toEqual([true, false, false]);
    expect(passes({ ...schema, required: [], additionalProperties: false }, { c: 1 })).toBe(false);
  });

  test("only named arguments pass, unless the schema says otherwise", () => {
    const schema = { $ref: "#/$defs/a", $defs: { a: { properties: { a: {} } } }, patternProperties: { "^x-": {} } };
    expect(argumentValidator(schema)({ a: 1, "x-b": 1 })).toBeUndefined();
    expect(argumentValidator(schema)({ b: 1 }).detail).toBe('The tool has no argument "b"; it takes "a".');
    expect(argumentValidator(schema, ["a"])({ b: 1 }).detail).not.toContain('"a"');
    expect(argumentValidator({ additionalProperties: true })({ b: 1 })).toBeUndefined();
    expect(argumentValidator(undefined)({ b: 1 })).toBeDefined();
    expect(argumentValidator(undefined)({})).toBeUndefined();
    expect(argumentValidator(true)({ b: 1 })).toBeUndefined();
  });

  test.each([
    [{ enum: ["a", "b"] }, "hunter2", 'Argument "v" must be one of "a", "b".'],
    [{ items: { required: ["id"] } }, [{}], 'Argument "v.0.id" is required.'],
    [{ maxLength: 2 }, "hunter2", 'Argument "v" must not have more than 2 characters.'],
    [
      { anyOf: [{ type: "number" }, { type: "null" }] },
      "hunter2",
      'Argument "v" must be of type number, or argument "v" must be of type null.',
    ],
  ])("%j says what is expected, and no value", (schema, bad, detail) =>
    expect(missOf(schema, bad).detail).toBe(detail),
  );

  test("a limit is a miss, even under not", () => {
    expect(missOf({ not: { pattern: "^(?=a)(a+)+$" } }, `${"a".repeat(60)}!`).why).toContain("limit");
    const branch = { items: { $ref: "#/properties/v" }, type: "array" };
    const nested = JSON.parse(`${"[".repeat(60)}1${"]".repeat(60)}`);
    expect(missOf({ anyOf: [branch, branch] }, nested).why).toContain("limit");
  });

  test("large input gets an answer", () => {
    const items = Array.from({ length: 45_000 }, (_, id) => ({ id }));
    expect(missOf({ uniqueItems: true }, items)).toBeUndefined();
    expect(missOf({ contains: { $ref: "#/$defs/s" } }, items, { $defs: { s: { type: "string" } } })).toBeDefined();
    expect(missOf({ format: "url" }, `http://${"a:".repeat(500_000)} `)).toBeDefined();
    expect(missOf({ items: { pattern: "^[a-z]+(-[a-z]+)*$" } }, Array(20_000).fill("some-plain-slug"))).toBeUndefined();
    const links = items.map(({ id }) => `https://example.com/${"a".repeat(300)}/${id}`).slice(0, 10_000);
    expect(missOf({ items: { format: "uri" } }, links)).toBeUndefined();
  });
});

test("the quick pass accepts, and the engine answers, as the specification says", () => {
  const names = ["a", "b", "constructor"];
  const scalar = fc.constantFrom(null, true, 0, 1, 1.5, 3, "", "a", "ab", "😀", "a😀", "😀😀");
  const keyed = (item) => fc.dictionary(fc.constantFrom(...names), item, { noNullPrototype: true });
  const each = (keywords, setting) => Object.fromEntries(keywords.split(/\s+/).map((name) => [name, setting]));
  const { schema, value } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 2 }, fc.boolean(), tie("schema"), tie("schema"));
    const settings = {
      type: fc.constantFrom("string", "number", "integer", "array", "object", ["boolean", "null"]),
      enum: fc.array(scalar, { minLength: 1, maxLength: 4 }),
      const: scalar,
      pattern: fc.constantFrom("^a", "^.$"),
      uniqueItems: fc.boolean(),
      required: fc.subarray(names),
      dependentRequired: keyed(fc.subarray(names)),
      ...each("properties patternProperties dependentSchemas", keyed(inner)),
      ...each("allOf anyOf oneOf prefixItems", fc.array(inner, { minLength: 1, maxLength: 2 })),
      ...each("items contains additionalProperties propertyNames not if then else", inner),
      ...each("unevaluatedItems unevaluatedProperties", inner),
      ...each("minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength", fc.nat(3)),
      ...each("minItems maxItems minContains maxContains", fc.nat(3)),
    };
    const entry = fc.oneof(...Object.entries(settings).map(([name, setting]) => fc.tuple(fc.constant(name), setting)));
    return {
      schema: fc.array(entry, { minLength: 1, maxLength: 4 }).map(Object.fromEntries),
      value: fc.oneof({ maxDepth: 2 }, scalar, fc.array(tie("value"), { maxLength: 3 }), keyed(tie("value"))),
    };
  });
  const values = fc.sample(value, { seed: 1, numRuns: 60 });
  const property = fc.property(schema, (drawn) => {
    renewAllowance();
    const text = normalize(drawn);
    const [expected, actual] = [(item) => evaluate(drawn, item) !== undefined, compileSchema(text)];
    expect(values.filter(quickPass(JSON.parse(text))).filter((item) => !expected(item))).toEqual([]);
    expect(values.map((item) => actual(item))).toEqual(values.map(expected));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe("loading", () => {
  test.each([
    [one({ type: "nmber" }), "properties.v.type", 'Did you mean "number"?'],
    [one("string"), "properties.v", "must be a schema"],
    [one({ required: true }), "properties.v.required", "List the names"],
    [one({ pattern: "(" }), "properties.v.pattern", "Invalid regular expression"],
    [one({ $ref: "#/$defs/usr" }, { $defs: { user: {} } }), "properties.v.$ref", "#/$defs/user"],
    [one({ $ref: "other.json" }), "properties.v.$ref", "Nothing is fetched"],
    [one({ $ref: "#/x/y" }, { x: { y: { minimum: "1" } } }), "x.y.minimum", "must be number"],
    [{ anyOf: [{ $ref: "#" }] }, "anyOf.0.$ref", "leads back"],
    [{ $async: true }, "$async", "asynchronous"],
    [{ type: "string" }, "type", "always an object"],
    [{ $schema: "draft-03" }, "$schema", "not a known draft"],
  ])("%j is refused", (schema, place, text) => {
    const problems = schemaProblems(schema);
    expect(problems.map((problem) => problem.place.join("."))).toEqual([place]);
    expect(`${problems[0].message} ${problems[0].help}`).toContain(text);
  });

  test("near misses of formats", () => {
    const isRefused = (schema) => keywordTypos(one(schema)).length > 0;
    const slips = ["e-mail", "emial", "datetime", "date_time", "UUID", "hostnam"];
    const others = ["email", "uri", "iri", "iri-reference", "idn-email", "uint32", "uuid4", "phone", "binary", "path"];
    expect([...slips, ...others].filter((format) => isRefused({ format }))).toEqual(slips);
  });

  test("near misses of keywords", () => {
    const others = { "x-enum": 1, example: 1, readOnly: true, discriminator: {}, name: "", deprecated: true };
    const schema = one({ maximun: 1, max_length: 1, ...others }, { requird: [] });
    expect(keywordTypos(schema).map(({ place }) => place.at(-1))).toEqual(["requird", "maximun", "max_length"]);
  });
});

describe("arguments", () => {
  test("paths", () => {
    const schema = one({ properties: { open: { type: "object" }, text: { type: "string" } } });
    expect(namedArguments(schema)).toEqual(["v"]);
    expect(argumentsAt(schema, ["v", "open", "any", "thing"])).toEqual({ exists: true });
    expect(argumentsAt(schema, ["v", "opne"])).toEqual({ exists: false, depth: 1, known: ["open", "text"] });
    expect(argumentsAt(schema, ["v", "text", "length"])).toEqual({ exists: false, depth: 2, known: [] });
    expect(argumentsAt(one({ type: "array", items: { type: "string" } }), ["v", "length"]).exists).toBe(false);
    expect(argumentsAt(undefined, ["constructor"])).toEqual({ exists: false, depth: 0, known: [] });
  });

  test("a pinned argument leaves the listed schema, which stays whole", () => {
    const properties = { tenant: { type: "string" }, other: { $ref: "#/properties/tenant" } };
    const schema = deepFreeze({ properties, allOf: [{ $ref: "#/$defs/a" }], $defs: { a: { required: ["tenant"] } } });
    const listed = listedSchema(schema, ["tenant"]);
    expect(JSON.stringify(listed)).not.toContain("tenant");
    expect(schemaProblems(listed)).toEqual([]);
  });
});
