import {
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  isUnionType,
} from "graphql";

const WRAPPED = ["edges", "node", "nodes", "items", "pageInfo"];
const DEEPEST = 3;
const RESULT = /(Payload|Result|Response)$/;
const NAMESPACE = /(Mutations?|Mutator|Ops|Operations|Actions|Commands|Namespace)$/;

type Field = GraphQLField<unknown, unknown>;
export type Root = { readonly operation: "query" | "mutation"; readonly field: Field };

export function defaultSelection(schema: GraphQLSchema, { operation, field }: Root, readable: Set<unknown>): string {
  const result = getNamedType(field.type);
  // A root's fields are tools of their own, which the caller may lack.
  const isRoot = (type: GraphQLNamedType) => type === schema.getQueryType() || type === schema.getMutationType();
  if (operation === "query") return select(result, 1, isRoot);
  // A schema does not say whether `admin { wipe }` reads or acts, so this goes by what such a namespace looks like.
  function isNamespace(type: GraphQLNamedType): boolean {
    if (!isObjectType(type) || RESULT.test(type.name)) return false;
    const takesArguments = Object.values(type.getFields()).some(({ args }) => args.length > 0);
    const isSuspect = takesArguments || (type === result && field.args.length === 0);
    return NAMESPACE.test(type.name) || (isSuspect && !readable.has(type));
  }
  if (result === schema.getMutationType() || isNamespace(result)) {
    throw new Error(`the fields of ${result.name} may be mutations, so it needs a "select"`);
  }
  return select(result, 1, (type) => isRoot(type) || isNamespace(type));
}

/** The types that a query can reach, whose fields are taken to change nothing. */
export function readableTypes(schema: GraphQLSchema): Set<unknown> {
  const found = new Set<unknown>([schema.getQueryType()]);
  for (const type of found) {
    if (isAbstractType(type)) for (const member of schema.getPossibleTypes(type)) found.add(member);
    if (!isObjectType(type) || type === schema.getMutationType()) continue;
    for (const field of Object.values(type.getFields())) found.add(getNamedType(field.type));
  }
  return found;
}

/** A type's own scalars. Related objects stay out, unless the type only wraps them, as a page or a payload does. */
function select(type: GraphQLNamedType, depth: number, isLeftOut: (type: GraphQLNamedType) => boolean): string {
  if (isLeafType(type)) return "";
  if (isUnionType(type)) return selectMembers(type.getTypes().filter((member) => !isLeftOut(member)));
  const fields = plainFields(type).filter((field) => !isLeftOut(getNamedType(field.type)));
  const leaves = fields.filter(isLeaf);
  const isWrapper = leaves.length === 0 || type.name.endsWith("Payload");
  const hasNodes = fields.some(({ name }) => name === "nodes");
  const isWrapped = ({ name }: Field) => (isWrapper || WRAPPED.includes(name)) && !(name === "edges" && hasNodes);
  const nested = fields.filter((field) => depth < DEEPEST && !isLeaf(field) && isWrapped(field));
  const parts = [...leaves, ...nested].map(
    (field) => `${field.name} ${select(getNamedType(field.type), depth + 1, isLeftOut)}`,
  );
  return `{ ${parts.sort().join(" ") || "__typename"} }`;
}

/** GraphQL refuses a selection in which one name has two types, so such a name is left out. */
function selectMembers(members: readonly GraphQLObjectType[]): string {
  const all = members.flatMap((member) => plainFields(member).filter(isLeaf));
  const agrees = (field: Field) => all.every(({ name, type }) => name !== field.name || `${type}` === `${field.type}`);
  const fragments = members.map((member) => {
    const names = plainFields(member).flatMap((field) => (isLeaf(field) && agrees(field) ? field.name : []));
    return names.length > 0 ? `... on ${member.name} { ${names.join(" ")} }` : "";
  });
  return `{ __typename ${fragments.join(" ")} }`;
}

function plainFields(type: { getFields(): object }): Field[] {
  return (Object.values(type.getFields()) as Field[]).filter((field) => !field.args.some(isRequiredArgument));
}

function isLeaf(field: Field): boolean {
  return isLeafType(getNamedType(field.type));
}
