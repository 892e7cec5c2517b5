// Reading the fields that the hosts' events have in common.
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { readJson } from "../../wire/json.ts";
import { Unreadable } from "../../wire/limits.ts";
import type { HookEvent, Kind, ToolUse } from "./host.ts";

const LIFECYCLE = /^(session(start|end)|(subagent)?(start|stop)|notification|(pre|post)comp(act|ress)|afteragent)$/i;

export function textIn(object: JsonObject, key: string): string {
  const value = object[key];
  if (typeof value !== "string") throw new UserError(`The event needs "${key}", as text.`);
  return value;
}

export function optionalTextIn(object: JsonObject, key: string): string | undefined {
  return (object[key] ?? "") === "" ? undefined : textIn(object, key);
}

/** The texts in a field that holds one, or a list of them. Empty ones count as left out. */
export function textsIn(object: JsonObject, key: string): string[] {
  return [object[key]].flat().filter((value): value is string => typeof value === "string" && value !== "");
}

/** The folders that a tool is given, or else the one that it runs in. */
export function foldersIn(object: JsonObject, key: string): string[] {
  const folders = textsIn(object, key);
  return folders.length > 0 ? folders : ["."];
}

/** An object, or JSON text that holds one. */
export function objectFrom(given: Json | undefined, what: string): JsonObject {
  const value = typeof given === "string" ? readJson(given) : given;
  if (value instanceof Unreadable) throw new UserError(`${what} cannot be read. ${value.problem}`);
  if (!isObject(value)) throw new UserError(`${what} must be a JSON object.`);
  return value;
}

/** A tool's arguments. A patch may arrive as bare text. */
function inputFrom(given: Json | undefined): JsonObject {
  const isPatch = typeof given === "string" && given.trimStart().startsWith("*** Begin Patch");
  return isPatch ? { input: given } : objectFrom(given, "The tool's input");
}

/** The tool call in an event that is spelt as Claude Code's are. */
export function toolUseIn(event: JsonObject, tools: ReadonlyMap<string, Kind>): ToolUse {
  const name = textIn(event, "tool_name");
  return {
    name,
    names: [name],
    kind: tools.get(name),
    input: inputFrom(event.tool_input),
    id: optionalTextIn(event, "tool_use_id"),
    cwd: optionalTextIn(event, "cwd"),
  };
}

/** The name for an MCP tool that serves on every host which tells its server. */
export function mcpName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`;
}

/** A block on `Stop` would keep the agent going, so such events pass. Any other may be a call that nobody judged. */
export function otherEvent(name: string): HookEvent {
  if (LIFECYCLE.test(name)) return { type: "unrelated" };
  throw new UserError(`The event ${quote(name)} is not one that Remit takes from this host.`);
}
