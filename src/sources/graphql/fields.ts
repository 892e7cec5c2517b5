import {
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLInputType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
  isRequiredArgument,
  Kind,
  parse,
  stripIgnoredCharacters,
  validate,
} from "graphql";
import type { JsonObject } from "../../core/json.ts";
import type { Definition } from "../../policy/lock.ts";
import { type Discovery, defineEach } from "../connection.ts";
import { defaultSelection, type Root, readableTypes } from "./selection.ts";

const SCALARS: Record<string, JsonObject> = {
  Int: { type: "integer" },
  Float: { type: "number" },
  String: { type: "string" },
  Boolean: { type: "boolean" },
  // GraphQL takes 7 for "7" too. One spelling keeps a rule about an id from being sidestepped.
  ID: { type: "string" },
};

/** The `call` of a GraphQL tool in the lock. Arguments travel as variables, so the document never changes. */
export type Query = { readonly field: string; readonly document: string };

export function defineFields(
  schema: GraphQLSchema,
  selections: ReadonlyMap<string, string>,
  wanted: ReadonlySet<string> | undefined,
): Discovery {
  const roots = new Map<string, Root>();
  for (const field of Object.values(schema.getQueryType()?.getFields() ?? {})) {
    roots.set(field.name, { operation: "query", field });
  }
  for (const field of Object.values(schema.getMutationType()?.getFields() ?? {})) {
    roots.set(roots.has(field.name) ? `mutation_${field.name}` : field.name, { operation: "mutation", field });
  }
  const stray = [...selections.keys()].find((name) => !roots.has(name));
  if (stray !== undefined && !wanted) throw new Error(`"select" names ${JSON.stringify(stray)}, which is no field`);
  const readable = readableTypes(schema);
  const selectionOf = (root: Root, name: string) =>
    selections
      .get(name)
      ?.trim()
      .replace(/^(?!\{)(.*)$/s, "{ $1\n}") ?? defaultSelection(schema, root, readable);
  return defineEach(roots, (root, name) => define(schema, root, selectionOf(root, name)), wanted);
}

function define(schema: GraphQLSchema, { operation, field }: Root, selection: string): Definition {
  const variables = field.args.map(
    (arg) => `$${arg.name}: ${isRequiredArgument(arg) ? arg.type : getNullableType(arg.type)}`,
  );
  const passed = field.args.map(({ name }) => `${name}: $${name}`);
  const document = `${operation}${inBrackets(variables)} { ${field.name}${inBrackets(passed)} ${selection} }`;
  const parsed = parse(document);
  const [problem] = validate(schema, parsed);
  if (problem) throw new Error(`its selection does not hold: ${problem.message}`);
  const [first] = parsed.definitions;
  if (first?.kind !== Kind.OPERATION_DEFINITION || first.selectionSet.selections.length > 1) {
    throw new Error("its selection reaches beyond the field");
  }
  const inputs = new Map<string, JsonObject>();
  const args = objectSchema(field.args, inputs, false);
  return {
    description: field.description ?? `The GraphQL ${operation} ${field.name}.`,
    schema: { ...args, $defs: inputs.size > 0 ? Object.fromEntries(inputs) : undefined },
    annotations: { readOnlyHint: operation === "query" },
    call: { field: field.name, document: stripIgnoredCharacters(document) } satisfies Query,
  };
}

function inBrackets(items: readonly string[]): string {
  return items.length > 0 ? `(${items.join(", ")})` : "";
}

type Input = GraphQLArgument | GraphQLInputField;

function objectSchema(fields: readonly Input[], inputs: Map<string, JsonObject>, isNested: boolean): JsonObject {
  const required = fields.filter((field) => isNonNullType(field.type) && field.defaultValue === undefined);
  const properties = fields.map((field) => [
    field.name,
    { ...inputSchema(field.type, inputs, isNested), description: field.description ?? undefined },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: required.length > 0 ? required.map(({ name }) => name) : undefined,
    additionalProperties: false,
  };
}

/** An argument's own input object is written in place, for scopes to reach into. Deeper ones are shared in `$defs`. */
function inputSchema(type: GraphQLInputType, inputs: Map<string, JsonObject>, isNested: boolean): JsonObject {
  if (isNonNullType(type)) return strictSchema(type.ofType, inputs, isNested);
  const schema = strictSchema(type, inputs, isNested);
  if (schema.$ref || schema.enum) return { anyOf: [schema, { type: "null" }] };
  return typeof schema.type === "string" ? { ...schema, type: [schema.type, "null"] } : schema;
}

function strictSchema(type: GraphQLInputType, inputs: Map<string, JsonObject>, isNested: boolean): JsonObject {
  if (isListType(type)) return { type: "array", items: inputSchema(type.ofType, inputs, isNested) };
  if (isEnumType(type)) return { type: "string", enum: type.getValues().map(({ name }) => name) };
  if (!isInputObjectType(type)) return SCALARS[getNamedType(type).name] ?? {};
  const written = () => objectSchema(Object.values(type.getFields()), inputs, true);
  if (!isNested) return written();
  // The placeholder ends the recursion of a type that holds itself.
  if (!inputs.has(type.name)) inputs.set(type.name, {}).set(type.name, written());
  return { $ref: `#/$defs/${type.name}` };
}
