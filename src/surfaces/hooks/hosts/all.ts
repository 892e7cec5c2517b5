import type { JsonObject } from "../../../core/json.ts";
import type { Host } from "../host.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";

export const HOSTS = { claude, codex, gemini, cursor, copilot };
export type HostName = keyof typeof HOSTS;

/** Cursor and Copilot also run the hooks in Claude Code's settings, with their own tools and their own replies. */
export function senderOf(event: JsonObject, named: Host): Host {
  if (named !== claude) return named;
  if (event.cursor_version !== undefined) return cursor;
  return event.timestamp !== undefined && event.tool_use_id === undefined ? copilot : claude;
}
