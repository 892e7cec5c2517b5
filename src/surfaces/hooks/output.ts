import { isList, type Json, member } from "../../core/json.ts";
import { readJson } from "../../wire/json.ts";
import { Unreadable } from "../../wire/limits.ts";

/** The data in what a tool gave back. Hosts hand on an MCP result whole, as its content, or as text. */
export function resultFrom(output: Json | undefined, ok: boolean | null): { ok: boolean | null; result?: Json } {
  const value = parsed(output);
  if (member(value, "isError") === true) return { ok: false };
  const blocks = isList(value) ? value : member(value, "content");
  const only = isList(blocks) && blocks.length === 1 && member(blocks[0], "type") === "text" ? blocks[0] : undefined;
  const result = member(value, "structuredContent") ?? parsed(member(only, "text")) ?? value;
  return result === undefined ? { ok } : { ok, result };
}

function parsed(value: Json | undefined): Json | undefined {
  const read = typeof value === "string" && /^\s*[[{]/.test(value) ? readJson(value) : value;
  return read instanceof Unreadable ? value : read;
}
