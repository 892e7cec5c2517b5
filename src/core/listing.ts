import { absence, toolsOf } from "./access.ts";
import type { JsonObject } from "./json.ts";
import { member } from "./json.ts";
import type { Pin, Policy, Tool } from "./policy.ts";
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

/** The tool of this name, if the caller has it. */
export function toolOf(policy: Policy, caller: Caller, name: string): Tool | undefined {
  const tool = policy.tools.get(name);
  return tool && absence(tool, caller) === undefined ? tool : undefined;
}

/** A pin that the gate would have to fill in. A host that runs its own arguments would run the call without it. */
export function pinLeftOut({ pins }: Tool, given: JsonObject): Pin | undefined {
  return pins.find(({ argument }) => member(given, argument) === undefined);
}
