import type { Reply } from "../core/reply.ts";
import { visible } from "../core/text.ts";

/**
 * A reply as JSON. Characters that a terminal acts on, or that some readers take for the end of a line, are written as
 * escapes, which changes no value.
 */
export function replyJson(reply: Reply): string {
  return visible(JSON.stringify(reply));
}
