import { isList, isObject, type Json } from "../core/json.ts";
import type { Reply } from "../core/reply.ts";
import { visible } from "../core/text.ts";

/**
 * A reply as JSON. Characters that a terminal acts on, or that some readers take for the end of a line, are written as
 * escapes, which changes no value.
 */
export function replyJson(reply: Reply): string {
  return visible(JSON.stringify(reply));
}

const PIECE_LENGTH = 16_384;

/** The same in pieces, since whole copies of a text of megabytes would not fit a small container. */
export function* replyPieces(value: Json): Generator<string> {
  if (!holdsLongText(value)) {
    yield visible(JSON.stringify(value));
  } else if (typeof value === "string") {
    yield '"';
    // A character that is cut in two becomes two escapes, which mean the same.
    for (let at = 0; at < value.length; at += PIECE_LENGTH) {
      yield visible(JSON.stringify(value.slice(at, at + PIECE_LENGTH))).slice(1, -1);
    }
    yield '"';
  } else {
    const members = Object.entries(value as object).filter(([, item]) => item !== undefined);
    for (const [index, [key, item]] of members.entries()) {
      yield index > 0 ? "," : isList(value) ? "[" : "{";
      if (isObject(value)) yield `${visible(JSON.stringify(key))}:`;
      yield* replyPieces(item);
    }
    yield isList(value) ? "]" : "}";
  }
}

function holdsLongText(value: Json | undefined): boolean {
  if (typeof value === "string") return value.length > PIECE_LENGTH;
  return typeof value === "object" && value !== null && Object.values(value).some(holdsLongText);
}
