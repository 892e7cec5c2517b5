import * as z from "zod/mini";
import { about, duration, names, text } from "./shape-parts.ts";

const strings = z.record(z.string(), z.string());

const mcpShape = z.strictObject({
  command: about(text, "The program to start.", "optional"),
  args: about(z.array(z.string()), "Its arguments.", "optional"),
  env: about(strings, "Its whole environment, apart from PATH.", "optional"),
  cwd: about(text, "Where it starts, if not in the policy's folder.", "optional"),
  url: about(text, "A Streamable HTTP endpoint, in place of a command.", "optional"),
  resources: about(names, "URIs of resources to serve to callers who are granted this source.", "optional"),
  prompts: about(names, "Names of prompts to serve to callers who are granted this source.", "optional"),
  sampling: about(z.boolean(), "Lets the server ask the client's model for text during a call.", "optional"),
});

const openapiShape = z.strictObject({
  spec: about(text, "The description: a file or URL, JSON or YAML."),
  url: about(text, "Where the API is. Defaults to the description's first server.", "optional"),
});

const graphqlShape = z.strictObject({
  url: about(text, "The endpoint."),
  schema: about(text, "A file or URL with SDL or a saved introspection. Omitted, the endpoint is asked.", "optional"),
  select: about(strings, 'Selections by tool, such as "id total items { sku }".', "optional"),
});

const sqlShape = z.strictObject({
  url: about(text, "A SQLite file or a postgres:// URL."),
  tables: about(z.record(z.string(), names), "The only tables to offer, each with its columns.", "optional"),
  limit: about(z.int().check(z.minimum(1), z.maximum(10_000)), "The most rows per call. Defaults to 100.", "optional"),
});

export const sourceShape = z.strictObject({
  mcp: about(z.union([text, mcpShape]), "An MCP server. A string is its URL.", "optional"),
  openapi: about(z.union([text, openapiShape]), "An HTTP API. A string is its description.", "optional"),
  graphql: about(z.union([text, graphqlShape]), "A GraphQL API. A string is its endpoint.", "optional"),
  sql: about(z.union([text, sqlShape]), "A database to read. A string is its file or URL.", "optional"),
  headers: about(strings, "HTTP headers. Values may refer to the environment and to the caller.", "optional"),
  identity: about(z.boolean(), "Hides the source from a caller without an id.", "optional"),
  timeout: about(duration, "How long one call may take. Defaults to 55s.", "optional"),
  refresh: about(duration, "How long live definitions are trusted before a new look. Defaults to 5m.", "optional"),
});

export type SourceDocument = z.infer<typeof sourceShape>;
export type McpSettings = z.infer<typeof mcpShape>;
export type OpenapiSettings = z.infer<typeof openapiShape>;
export type GraphqlSettings = z.infer<typeof graphqlShape>;
export type SqlSettings = z.infer<typeof sqlShape>;
