// Descriptions of APIs, and the configurations of MCP clients. Nothing is fetched, and no server is started.
import assert from "node:assert/strict";
import { buildSchema, introspectionFromSchema, parse } from "graphql";
import { stringify as asToml } from "smol-toml";
import * as yaml from "yaml";
import { UserError } from "../../src/core/user-error.ts";
import { policyFromText } from "../../src/policy/load.ts";
import { schemaProblems } from "../../src/policy/schema/check.ts";
import { readClientConfig } from "../../src/sources/client-config.ts";
import { type Discovery, NotSent } from "../../src/sources/connection.ts";
import { openGraphql } from "../../src/sources/graphql/open.ts";
import { loadDescription } from "../../src/sources/openapi/document.ts";
import { defineOperations } from "../../src/sources/openapi/operations.ts";
import { buildRequest } from "../../src/sources/openapi/request.ts";
import { Secrets } from "../../src/sources/secrets.ts";
import { editJson, editTokens, pickWith } from "./mutate.ts";
import {
  ENGINE_ERROR,
  fixtureTexts,
  gist,
  isJson,
  JSON_WORDS,
  type Parser,
  saved,
  UNREAD,
  unlessRefused,
  wordsOf,
} from "./parser.ts";

/** A source may be refused, or some of its tools left out, but with a cause. Gives the refusal as text. */
async function discovered(discover: () => Promise<Discovery>): Promise<Discovery | string> {
  const found = await discover().catch((error) => (ENGINE_ERROR.test(error.message) ? Promise.reject(error) : error));
  if (found instanceof Error) return found.message;
  for (const reason of found.skipped.values()) assert.doesNotMatch(reason, ENGINE_ERROR);
  return found;
}

const BASE = new URL("https://api.example.com/v1");
const SIBLING = JSON.stringify({ Name: { type: "string" }, Loop: { $ref: "shop.json#/components/schemas/Order" } });
const VALUES = ["a", "../..", "a?b#c", "@evil.net/", ["a", ".."], { "x-tenant": "other" }, 1, "a\r\nb"];

function discoverOpenapi(text: string) {
  const read = async ({ pathname }: URL) =>
    ({ "/shop.json": text, "/more.json": SIBLING })[pathname] ?? Promise.reject(new Error("there is no such file"));
  return discovered(async () => {
    const document = await loadDescription(new URL("file:///shop.json"), read);
    return defineOperations({ document, headerNames: ["x-tenant"], hasOwnUrl: true }, undefined);
  });
}

/** Undefined if it is not JSON, or is too deep for the writer. */
function asYaml(json: string): string | undefined {
  try {
    return yaml.stringify(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** YAML gives the tools that JSON gives. Their schemas stand alone, and their requests stay at the API, as the caller. */
export const openapi: Parser = {
  seeds: () => [JSON.stringify(yaml.parse(fixtureTexts("shop.yaml", "test/sources")[0]))],
  words: [
    ...wordsOf`#/components/schemas/Order #/paths/~1orders # #/ %zz more.json#/Name more.json#/Loop path query header
      cookie label matrix deepObject {id} /../ // ? multipart/form-data text/plain */* &a *a <<: !!binary 3.1.0 $ref`,
    ...JSON_WORDS,
  ],
  edit(random, corpus, words) {
    const text = editJson(random, corpus, words);
    const other = random(20) === 0 ? asYaml(text) : undefined;
    return other === undefined ? text : editTokens(random, [other], words);
  },
  async run(input, random) {
    const found = await discoverOpenapi(input);
    if (typeof found === "string") return found.includes("cannot be read") ? UNREAD : gist(found);
    const twin = random(20) === 0 && !/<<|\\ud/.test(input) && input.length < 20_000 ? asYaml(input) : undefined;
    if (twin !== undefined) {
      const other = await discoverOpenapi(twin);
      // A `$ref` that looks like another file's gets every other one checked, used or not.
      if (typeof other === "string") assert.doesNotMatch(other, /cannot be read/);
      else assert.deepEqual(other.tools, found.tools);
    }
    for (const definition of found.tools.values()) {
      const { schema, call } = definition;
      for (const { message } of schemaProblems(schema)) assert.doesNotMatch(message, /^(this|the) (\$ref|reference)/);
      const args = Object.fromEntries(Object.keys(schema.properties).map((name) => [name, pickWith(random)(VALUES)]));
      try {
        const { url, headers } = buildRequest(BASE, call, {
          definition,
          arguments: args,
          headers: { "x-tenant": "t" },
        });
        assert.deepEqual([url.origin, headers["x-tenant"], headers.authorization], [BASE.origin, "t", undefined]);
        assert.ok(url.pathname.startsWith(`${BASE.pathname}/`), "a request leaves the API's path");
      } catch (error) {
        if (!(error instanceof NotSent || error instanceof URIError)) throw error;
      }
    }
    return [found.tools.size, ...new Set([...found.skipped.values()].map(gist))].join();
  },
};

const SDL = `type Query { "One" order(id: ID!): Order, orders(first: Int! = 10, where: Filter): Page!, find: [Hit!]! }
type Mutation { refund(input: Refund!): RefundPayload, order(id: ID! @deprecated): Boolean }
interface Node { id: ID! } scalar Time  union Hit = Order | Customer  enum Status { OPEN, PAID }
type Order implements Node { id: ID!, total: Float, at: Time, customer: Customer, price(currency: String!): Float }
type Customer { id: ID!, total: Int } type Page { nodes: [Order!]!, edges: Node } type RefundPayload { order: Order }
input Filter { status: Status, and: [Filter!] } input Refund { order: ID!, amount: Float!, why: [[Filter]] }`;

/** Each tool is one field of one operation, whose variables are just the tool's arguments. */
export const graphql: Parser = {
  seeds: () => [SDL],
  words: wordsOf`Query Mutation Order Filter Hit Node Int ID Time [Order] [Filter!]! extend __typename __proto__ toString
    constructor mutation_order nodes items null`,
  edit(random, corpus, words) {
    if (random(10) > 0) return editTokens(random, corpus, words);
    introspection ??= JSON.stringify(introspectionFromSchema(buildSchema(SDL, { assumeValid: true }), BRIEF));
    return editJson(random, [introspection], words);
  },
  async run(input) {
    const settings = { url: BASE.href, schema: saved("schema.graphql", input) };
    const found = await discovered(() => openGraphql(settings, { folder: "/", secrets: new Secrets() }).discover());
    if (typeof found === "string") return /Syntax Error|JSON/.test(found) ? UNREAD : gist(found).slice(0, 24);
    for (const { schema, call, annotations } of found.tools.values()) {
      const [{ operation, selectionSet, variableDefinitions }, other] = parse(call.document).definitions;
      assert.deepEqual([other, selectionSet.selections.map(({ name }) => name.value)], [undefined, [call.field]]);
      assert.equal(annotations.readOnlyHint, operation === "query");
      const variables = variableDefinitions.map(({ variable }) => variable.name.value);
      assert.deepEqual(variables, Object.keys(schema.properties));
      assert.deepEqual(schemaProblems(schema), []);
    }
    return [found.tools.size, ...new Set([...found.skipped.values()].map((why) => gist(why).slice(0, 36)))].join();
  },
};
const BRIEF = { descriptions: false };
let introspection: string | undefined;

const SECRET = "planted-5ecret-value";
const ref = (body: string) => `\${${body}}`;
const LOCAL = {
  command: "npx",
  args: ["-y", "a", "--api-key", SECRET],
  env: { TOKEN: SECRET, MODE: "fast" },
  cwd: "a",
};
const CONFIGS = [
  { mcpServers: { a: LOCAL, b: { url: "https://h/mcp", headers: { Authorization: `Bearer ${SECRET}` } } } },
  { servers: { a: { command: "a", args: [`${ref("workspaceFolder")}/a`], env: { K: ref("input:key"), H: "$H" } } } },
  { mcp_servers: { a: { url: "https://h", bearer_token_env_var: "T", env_http_headers: { "X-A": "A" } }, b: LOCAL } },
  { context_servers: { a: { command: "a", env_vars: ["A"], args: [`--token=${SECRET}`], disabled: false } } },
];

/** Whether a secret stands only where the seeds have it, by a name that says what it is. */
const NAMED =
  /("env":\{"TOKEN":"|"headers":\{"Authorization":"Bearer |"args":\[("-y","a","--api-key","|"--token=))planted-5ec/g;
const isNamed = (input: string) => !input.replace(NAMED, "").includes("5ec");
/** What the configuration itself got wrong, and loading the policy points at. */
const USERS_OWN =
  /name of a header|is no URL|set twice|literal \$\{|value from the caller|has no value|cannot be a key|empty/;

/** The sources make a policy that loads, in which no secret is written. */
export const clientConfig: Parser = {
  seeds: () => CONFIGS.map((config) => JSON.stringify(config)),
  words: [...JSON_WORDS, "${", ref("env:A:-b"), ref("userHome"), "$A", "sse", "remit", "mcp", "=", "postgres://u:p@h"],
  edit: editJson,
  async run(input, random) {
    const isToml =
      random(4) === 0 &&
      /^\{/.test(input) &&
      isJson(input) &&
      !/null|\\ud/.test(input) &&
      input.isWellFormed() &&
      input.length < 2000;
    const file = isToml ? saved("config.toml", asToml(JSON.parse(input))) : saved("config.json", input);
    const config = await unlessRefused(() => readClientConfig(file, "/srv/app"));
    if (config instanceof UserError) return isJson(input) ? gist(config.message) : UNREAD;
    const sources = Object.fromEntries(config.sources);
    const text = JSON.stringify({ version: 1, classes: {}, tools: {}, grants: [], sources });
    if (isNamed(input))
      assert.ok(!`${text}${[...config.environment]}${config.notes}`.includes(SECRET), "a secret shows");
    assert.ok(!text.includes("[object Object]"), "an object is taken for text");
    const loaded = await unlessRefused(() => policyFromText(text, "/srv/app/policy.json"));
    if (loaded instanceof UserError && !USERS_OWN.test(loaded.message)) assert.fail(gist(loaded.message.slice(30)));
    return [config.sources.size, config.environment.size, ...config.notes.map(gist)].join();
  },
};
