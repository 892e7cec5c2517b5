// The message logs of the model APIs. Their calls are read by the wire.
import { isList, isObject, itemsOf, type Json, type JsonObject, member } from "../../../core/json.ts";
import { quote } from "../../../core/text.ts";
import { Unreadable } from "../../../wire/limits.ts";
import { readProviderCall } from "../../../wire/providers.ts";
import { type Conversation, textAt, textsOf } from "./conversation.ts";

const CALL_LIKE = /tool|call|function|mcp/i;
const ROLES = ["system", "developer", "user", "assistant", "model", "tool", "function"];
const KNOWN_KEYS = /^(tool_calls|function_call|tool_call_id|tool_name)$/;

/** The messages of a request, or of a request and its response. Undefined for anything else. */
export function messagesIn(value: Json | undefined): Json[] | undefined {
  const asked = ["messages", "contents", "input"].map((key) => member(value, key)).find(isList);
  if (asked === undefined || member(value, "call_id") !== undefined) return undefined;
  return [...asked, ...responseIn(value), ...responseIn(member(value, "response"))];
}

function responseIn(value: Json | undefined): Json[] {
  if (member(value, "role") !== undefined) return [value ?? null];
  const choices = itemsOf(member(value, "choices")).slice(0, 1);
  return [...choices.map((choice) => member(choice, "message") ?? null), ...itemsOf(member(value, "output"))];
}

/** Reads one message, one Responses item or one response. What is none of these leaves a gap. */
export function readMessage(item: Json | undefined, into: Conversation): void {
  const isResponse = member(item, "call_id") === undefined && responseIn(item).length > 0;
  for (const message of isResponse ? responseIn(item) : [item]) {
    if (isObject(message) && readItem(message, into)) into.format ??= "messages";
    else into.gap(message === undefined ? "It is not JSON." : "It is not a message of a known format.");
  }
}

/** False if the item is of no known kind. */
function readItem(item: JsonObject, into: Conversation): boolean {
  const type = textAt(item, "type") ?? "";
  if (type === "function_call") readCall(item, into);
  else if (type === "function_call_output") into.result(item.call_id, { output: item.output });
  else if (ROLES.includes(textAt(item, "role") ?? "")) readTurn(item, into);
  else if (/_call(_output)?$|^mcp_/.test(type)) into.gap(cannotReplay(type));
  else return type === "reasoning";
  return true;
}

function readTurn(message: JsonObject, into: Conversation): void {
  const { role, content = message.parts, tool_calls: calls, function_call: legacyCall } = message;
  if (role === "tool" || role === "function") {
    const isError = message.status === "error" || message.is_error === true || undefined;
    into.result(message.tool_call_id ?? message.name ?? message.tool_name, { output: content, isError });
    return;
  }
  if (role === "assistant" || role === "model") into.hasAnswer = true;
  if (role === "user") into.user(textsOf(content).join("\n"));
  for (const block of [content].flat().filter(isObject)) readBlock(block, into);
  for (const call of [calls ?? []].flat()) readChatCall(call, into);
  if (isObject(legacyCall)) readChatCall({ function: legacyCall }, into);
  for (const [key, value] of Object.entries(message)) {
    const holdsAny = typeof value === "string" || Object.keys(value ?? {}).length > 0;
    if (holdsAny && CALL_LIKE.test(key) && !KNOWN_KEYS.test(key)) into.gap(cannotReplay(key));
  }
}

function readBlock(block: JsonObject, into: Conversation): void {
  const { type, functionCall, functionResponse, toolUse, toolResult } = block;
  if (type === "tool_use" || isObject(functionCall) || isObject(toolUse)) {
    readCall(block, into);
  } else if (type === "tool_result") {
    into.result(block.tool_use_id, { output: block.content, isError: block.is_error === true });
  } else if (isObject(functionResponse)) {
    const { id, name, response } = functionResponse;
    into.result(id ?? name, { output: member(response, "output") ?? response });
  } else if (isObject(toolResult)) {
    const { toolUseId, status, content } = toolResult;
    const output = member(itemsOf(member(toolResult, "content"))[0], "json") ?? textsOf(content).join("\n");
    into.result(toolUseId, { output, isError: status === "error" });
  } else {
    const kinds = typeof type === "string" ? [type] : Object.keys(block).filter((key) => block[key] !== null);
    const kind = kinds.find((each) => CALL_LIKE.test(each));
    if (kind !== undefined) into.gap(cannotReplay(kind));
  }
}

function readChatCall(call: Json, into: Conversation): void {
  const [id, named] = [member(call, "id"), member(call, "function")];
  if (!isObject(named)) into.gap(cannotReplay(textAt(call, "type") ?? "tool_calls"));
  // Some logs keep the arguments as the host parsed them.
  else if (isObject(named.arguments)) into.call(id, textAt(named, "name"), named.arguments);
  else readCall({ id, function: named }, into);
}

/** A call that the wire refuses is kept, with its name if it has one. */
export function readCall(call: JsonObject, into: Conversation): void {
  try {
    const { id, tool, arguments: args } = readProviderCall(call);
    into.call(id, tool, args);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const named = call.function ?? call.functionCall ?? call.toolUse ?? call;
    into.call(error.id ?? call.id, textAt(named, "name"), undefined);
  }
}

function cannotReplay(kind: string): string {
  return `Remit cannot replay a call or result of the kind ${quote(kind)}.`;
}
