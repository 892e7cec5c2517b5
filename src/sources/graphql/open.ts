import {
  buildClientSchema,
  buildSchema,
  GraphQLError,
  type GraphQLSchema,
  getIntrospectionQuery,
  type IntrospectionQuery,
  lexicographicSortSchema,
  validateSchema,
} from "graphql";
import { isList, member, memberAt } from "../../core/json.ts";
import type { GraphqlSettings } from "../../policy/source-shape.ts";
import type { Connection, HeaderValues, Opening } from "../connection.ts";
import { DOCUMENT_LIMIT, HttpStatus, httpUrl, limited, locate, readDocument, send, toReply } from "../http.ts";
import { dataReply, errorReply } from "../reply.ts";
import { fill } from "../values.ts";
import { defineFields, type Query } from "./fields.ts";

const JSON_HEADERS = { "content-type": "application/json", accept: "application/json" };

export function openGraphql(settings: GraphqlSettings, opening: Opening): Connection {
  const url = httpUrl(fill("url", settings.url, opening.secrets));
  const selections = new Map(Object.entries(settings.select ?? {}));

  function post(request: object, own: HeaderValues, signal: AbortSignal): Promise<Response> {
    return send({ url, method: "POST", headers: { ...JSON_HEADERS, ...own }, body: JSON.stringify(request), signal });
  }

  async function schemaText(signal: AbortSignal): Promise<string> {
    if (settings.schema !== undefined) {
      const location = locate(fill("schema", settings.schema, opening.secrets), opening.folder);
      return readDocument(location, location.origin === url.origin ? opening.headers : {}, signal);
    }
    const response = await post({ query: getIntrospectionQuery() }, opening.headers, signal);
    const text = await limited(response, DOCUMENT_LIMIT).text();
    if (!response.ok && !text.includes("introspection")) throw new HttpStatus(url, response.status);
    return text;
  }

  return {
    async discover(signal, wanted) {
      return defineFields(soundSchema(await schemaText(signal)), selections, wanted);
    },
    async call(call) {
      const { field, document } = call.definition.call as Query;
      const reply = await toReply(
        await post({ query: document, variables: call.arguments }, call.headers, call.signal),
      );
      const errors = member(reply.value, "errors");
      const data = memberAt(reply.value, ["data", field]);
      if (isList(errors) && errors.length > 0) {
        return errorReply(JSON.stringify({ errors: errors.map((error) => member(error, "message")), data }), data);
      }
      if (reply.result.isError) return reply;
      if (data === undefined) throw new Error("its answer is not a GraphQL response");
      return dataReply(data);
    },
    async close() {},
  };
}

function soundSchema(text: string): GraphQLSchema {
  try {
    const schema = readSchema(text);
    const [problem] = validateSchema(schema);
    if (problem) throw new Error(`its schema is not valid: ${problem.message}`);
    return lexicographicSortSchema(schema);
  } catch (error) {
    // The library trusts an introspection to have the right shape.
    if (error instanceof TypeError) throw new Error("its schema is damaged: a part is missing, or of the wrong kind");
    throw error instanceof RangeError ? new Error("its schema is nested too deeply") : error;
  }
}

function readSchema(text: string): GraphQLSchema {
  if (/^\s*\{/.test(text)) {
    const answer = JSON.parse(text);
    const introspection: IntrospectionQuery = answer.data ?? answer;
    if (introspection.__schema) return buildClientSchema(introspection);
    throw new Error('it gave no introspection. If that is switched off, name an SDL file in "schema"');
  }
  try {
    // A schema may use directives that only its own server declares.
    return buildSchema(text, { assumeValidSDL: true });
  } catch (error) {
    const line = error instanceof GraphQLError && error.locations?.[0]?.line;
    throw line ? new Error(`line ${line} of its schema: ${error.message}`) : error;
  }
}
