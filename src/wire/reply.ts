import type { Reply } from "../core/reply.ts";
import { visible } from "../core/text.ts";

/**
 * Replies as JSON lines. Characters that a terminal acts on, or that some readers take for the end of a line, are
 * written as escapes, which changes no value.
 */
export function replyLines(replies: readonly Reply[]): string {
  const lines = replies.map((reply) => JSON.stringify(reply));
  const text = `${lines.join("\n")}\n`;
  return Buffer.byteLength(text) === text.length ? text : `${lines.map(visible).join("\n")}\n`;
}
