import { toolsOf } from "./access.ts";
import type { JsonObject } from "./json.ts";
import type { Policy } from "./policy.ts";
import type { Caller, ToolFormat } from "./request.ts";

const FORMATS: Record<ToolFormat, (named: JsonObject, schema: JsonObject) => JsonObject> = {
  mcp: (named, inputSchema) => ({ ...named, inputSchema }),
  openai: (named, parameters) => ({ type: "function", function: { ...named, parameters } }),
  // Strict mode is this API's default, and it refuses schemas that have optional arguments.
  "openai-responses": (named, parameters) => ({ type: "function", ...named, parameters, strict: false }),
  anthropic: (named, schema) => ({ ...named, input_schema: schema }),
  gemini: (named, parametersJsonSchema) => ({ ...named, parametersJsonSchema }),
};

/** One caller's tools, as a model API takes them. The schemas are shared and frozen. */
export function listTools(policy: Policy, caller: Caller, format: ToolFormat): JsonObject[] {
  return toolsOf(policy, caller).map(({ name, description, listedSchema }) =>
    FORMATS[format](description === undefined ? { name } : { name, description }, listedSchema()),
  );
}
