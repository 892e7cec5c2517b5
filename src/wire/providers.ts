import { isObject, type JsonObject } from "../core/json.ts";
import { readObject, readText } from "./fields.ts";
import { readJson } from "./json.ts";
import { Unreadable } from "./limits.ts";

export interface ProviderCall {
  readonly id: unknown;
  readonly tool: string;
  readonly arguments: JsonObject;
}

interface Shape {
  matches(call: JsonObject): boolean;
  id(call: JsonObject): unknown;
  read(call: JsonObject): Omit<ProviderCall, "id">;
}

const SHAPES: Record<string, Shape> = {
  "OpenAI Chat": {
    matches: (call) => isObject(call.function),
    id: (call) => call.id,
    read: (call) => {
      const { name, arguments: text } = readObject(call.function, "call.function");
      return {
        tool: readText(name, "call.function.name"),
        arguments: parsedArguments(text, "call.function.arguments"),
      };
    },
  },
  "OpenAI Responses": {
    matches: (call) => call.type === "function_call",
    id: (call) => call.call_id,
    read: (call) => ({
      tool: qualified(call.namespace, call.name),
      arguments: parsedArguments(call.arguments, "call.arguments"),
    }),
  },
  Anthropic: {
    matches: (call) => call.type === "tool_use",
    id: (call) => call.id,
    read: (call) => ({
      tool: qualified(call.toolset_name, call.name),
      arguments: readObject(call.input, "call.input"),
    }),
  },
  Gemini: {
    matches: (call) => isObject(call.functionCall),
    id: (call) => readObject(call.functionCall, "call.functionCall").id,
    read: (call) => {
      const { name, args, partialArgs, willContinue } = readObject(call.functionCall, "call.functionCall");
      if (partialArgs || willContinue)
        throw new Unreadable("The call is still streaming. Send it once it is complete.");
      return {
        tool: readText(name, "call.functionCall.name"),
        arguments: readObject(args ?? {}, "call.functionCall.args"),
      };
    },
  },
  Bedrock: {
    matches: (call) => isObject(call.toolUse),
    id: (call) => readObject(call.toolUse, "call.toolUse").toolUseId,
    read: (call) => {
      const { name, input } = readObject(call.toolUse, "call.toolUse");
      return { tool: readText(name, "call.toolUse.name"), arguments: readObject(input, "call.toolUse.input") };
    },
  },
  MCP: {
    matches: (call) => call.method === "tools/call",
    id: (call) => call.id,
    read: (call) => {
      const { name, arguments: args } = readObject(call.params, "call.params");
      return { tool: readText(name, "call.params.name"), arguments: readObject(args ?? {}, "call.params.arguments") };
    },
  },
};

/** Reads a tool call as a model API or an MCP client sent it. Throws `Unreadable`. */
export function readProviderCall(call: JsonObject): ProviderCall {
  const [shape, other] = Object.values(SHAPES).filter(({ matches }) => matches(call));
  if (shape === undefined || other !== undefined) {
    throw new Unreadable(`"call" must be a function call in one of these shapes: ${Object.keys(SHAPES).join(", ")}.`);
  }
  const id = shape.id(call);
  try {
    return { id, ...shape.read(call) };
  } catch (error) {
    // The host needs the id to tell the model which of its calls was refused.
    throw error instanceof Unreadable ? new Unreadable(error.problem, id) : error;
  }
}

/** A namespace is part of a tool's identity: `crm.delete` must not pass as `delete`. */
function qualified(namespace: unknown, name: unknown): string {
  const tool = readText(name, "call.name");
  return namespace === undefined || namespace === null ? tool : `${readText(namespace, "call.namespace")}.${tool}`;
}

/** The model wrote this text, so it gets the same strict reading as a line. Models write "" for no arguments. */
function parsedArguments(text: unknown, name: string): JsonObject {
  const value = readJson(readText(text, name) || "{}");
  if (value instanceof Unreadable) throw new Unreadable(`"${name}" cannot be read. ${value.problem}`);
  return readObject(value, name);
}
