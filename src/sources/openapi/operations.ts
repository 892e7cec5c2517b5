import { asText, isList, isObject, type Json, type JsonObject, member, memberAt, setMember } from "../../core/json.ts";
import { isPlainAscii, quote } from "../../core/text.ts";
import type { Definition } from "../../policy/lock.ts";
import { HEADER_NAME } from "../../policy/source.ts";
import { type Discovery, defineEach } from "../connection.ts";
import { resolved } from "./document.ts";
import { plainFields, SchemaConverter } from "./schema.ts";

const METHODS = ["get", "head", "options", "post", "put", "patch", "delete"];
const MEDIA_TYPES = [/^application\/json\b/, /\+json\b/, /x-www-form-urlencoded/, /^multipart\/form-data/, /^text\/\w/];
/** Headers that steer the request itself. An argument never sets one. */
const RESERVED_HEADER =
  /^(accept|(proxy-)?authorization|content-(type|length|encoding)|cookie|host|connection|transfer-encoding|upgrade|expect|forwarded|x-forwarded-.*|x-(http-)?method(-override)?)$/i;

export type Parameter = {
  readonly in: string;
  readonly name: string;
  /** Only where it differs from `name`. */
  readonly argument?: string | undefined;
  /** An OpenAPI style, or `json`. */
  readonly style?: string | undefined;
  readonly explode?: boolean | undefined;
};

/** How to make the request: the `call` of an OpenAPI tool in the lock. */
export type Operation = {
  readonly method: string;
  readonly path: string;
  /** Left out if the policy says where the API is. */
  readonly server?: string | undefined;
  readonly parameters: readonly Parameter[];
  /** The body is the arguments named in `fields`, or else the one named `argument`. */
  readonly body?:
    | { readonly type: string; readonly fields?: readonly string[]; readonly argument?: string }
    | undefined;
};

export interface Context {
  readonly document: JsonObject;
  readonly headerNames: readonly string[];
  readonly hasOwnUrl: boolean;
}

interface Found {
  readonly method: string;
  readonly path: string;
  readonly item: JsonObject;
  readonly operation: JsonObject;
}

interface Arguments {
  readonly properties: Record<string, Json>;
  readonly required: Json[];
  readonly schemas: SchemaConverter;
}

export function defineOperations(context: Context, wanted: ReadonlySet<string> | undefined): Discovery {
  const found: [string, Found][] = [];
  for (const [path, node] of Object.entries(context.document.paths ?? {})) {
    const item = resolved(context.document, node);
    for (const method of METHODS) {
      const operation = item[method];
      if (!isObject(operation)) continue;
      const name = operation.operationId ?? [method, ...(path.match(/\w+/g) ?? [])].join("_");
      found.push([asText(name), { method: method.toUpperCase(), path, item, operation }]);
    }
  }
  return defineEach(found, (each) => define(context, each), wanted);
}

function define(context: Context, found: Found): Definition {
  const { method, path, item, operation } = found;
  if (!path.startsWith("/")) throw new Error("its path does not start with a slash");
  const args: Arguments = { properties: {}, required: [], schemas: new SchemaConverter(context.document) };
  const parameters = parametersOf(context, found).map((parameter) => addParameter(args, parameter));
  const reads = method === "GET" || method === "HEAD";
  const body = reads ? undefined : addBody(args, resolved(context.document, operation.requestBody));
  const servers = [operation.servers, item.servers, context.document.servers].find((list) => isList(list) && list[0]);
  const server = context.hasOwnUrl ? undefined : serverAddress(isList(servers) ? servers[0] : undefined);
  const texts = new Set([operation.summary, operation.description].filter((text) => typeof text === "string"));
  return {
    description: [...texts].join("\n\n").trim() || `${method} ${path}`,
    schema: {
      type: "object",
      properties: args.properties,
      required: args.required.length > 0 ? [...new Set(args.required)] : undefined,
      $defs: args.schemas.definitions(),
    },
    annotations: { readOnlyHint: reads },
    call: { method, path, server, parameters, body } satisfies Operation,
  };
}

function parametersOf({ document, headerNames }: Context, { path, item, operation }: Found): JsonObject[] {
  const parameters = new Map<string, JsonObject>();
  const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name);
  for (const name of inPath) parameters.set(`path ${name}`, { in: "path", name, schema: { type: "string" } });
  for (const node of [item.parameters ?? [], operation.parameters ?? []].flat()) {
    const parameter = resolved(document, node);
    parameters.set(`${asText(parameter.in)} ${asText(parameter.name)}`, parameter);
  }
  return [...parameters.values()].filter(({ in: place, name }) => {
    if (typeof name !== "string") throw new Error("a parameter has no name");
    if (place === "header" && !HEADER_NAME.test(name)) throw new Error(`${quote(name)} cannot be the name of a header`);
    if (place === "cookie" && /[^!-~]|[;=]/.test(name))
      throw new Error(`${quote(name)} cannot be the name of a cookie`);
    if (place === "header") return !RESERVED_HEADER.test(name) && !headerNames.includes(name.toLowerCase());
    if (place === "cookie") return !headerNames.includes("cookie");
    if (place === "path") return inPath.includes(name);
    if (place !== "query") throw new Error(`the parameter ${quote(name)} is not in the path, query, header or cookie`);
    return true;
  });
}

function addParameter(args: Arguments, parameter: JsonObject): Parameter {
  const [place, name] = [asText(parameter.in), asText(parameter.name)];
  const content = Object.values(parameter.content ?? {})[0];
  const schema = args.schemas.convert(parameter.schema ?? member(content, "schema"));
  const argument = addArgument(args, name, place, described(schema, parameter.description));
  if (parameter.required === true || place === "path") args.required.push(argument);
  return {
    in: place,
    name,
    argument: argument === name ? undefined : argument,
    style: content ? "json" : typeof parameter.style === "string" ? parameter.style : undefined,
    explode: typeof parameter.explode === "boolean" ? parameter.explode : undefined,
  };
}

function addBody(args: Arguments, body: JsonObject): Operation["body"] {
  const offered = Object.keys(body.content ?? {});
  const media = [...MEDIA_TYPES, /^\*\/\*$/].flatMap((pattern) => offered.filter((type) => pattern.test(type)))[0];
  if (media === undefined || !isPlainAscii(media)) {
    if (offered.length > 0) throw new Error(`its body is ${quote(offered.join(", "))}, which Remit cannot send`);
    return undefined;
  }
  const type = media.includes("*") ? "application/json" : media;
  const schema = args.schemas.convert(memberAt(body.content, [media, "schema"]));
  const plain = plainFields(schema);
  const fields = Object.keys(plain?.properties ?? {}).sort();
  if (plain && fields.length > 0 && !fields.some((name) => isTaken(args, name))) {
    for (const name of fields) setMember(args.properties, name, plain.properties[name]);
    if (body.required === true) args.required.push(...plain.required.filter((name) => fields.includes(asText(name))));
    return { type, fields };
  }
  const argument = addArgument(args, "body", "request", described(schema, body.description));
  if (body.required === true) args.required.push(argument);
  return { type, argument };
}

function addArgument(args: Arguments, name: string, prefix: string, schema: Json): string {
  if (isTaken(args, name)) return addArgument(args, `${prefix}_${name}`, prefix, schema);
  setMember(args.properties, name, schema);
  return name;
}

/** Case is ignored, as the gate refuses a name that differs only in case from a pinned one. */
function isTaken(args: Arguments, name: string): boolean {
  return Object.keys(args.properties).some((taken) => taken.toLowerCase() === name.toLowerCase());
}

function described(schema: Json, description: Json | undefined): Json {
  return isObject(schema) && typeof description === "string" ? { ...schema, description } : schema;
}

function serverAddress(server: Json | undefined): string {
  const address = asText(member(server, "url") ?? "/");
  return address.replace(/\{([^{}]+)\}/g, (whole, name) =>
    asText(memberAt(server, ["variables", name, "default"]) ?? whole),
  );
}
