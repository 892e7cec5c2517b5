import { keyedHash } from "../crypto.ts";
import { isList, isObject, type Json } from "../json.ts";
import { foldName } from "../scopes/path-text.ts";
import { plainForm } from "./words.ts";

/*
 * A tool may hand back what the model gave it, whole, in part or tidied up. To tell without keeping the arguments, a
 * call keeps keyed hashes of their runs of letters and digits, and of every stretch of eight such characters.
 */

const MARK_LENGTH = 6;
const STRETCH = 8;
const STRETCHED_CHARACTERS = 1024;
const MOST_RUNS = 20_000;

/** Undefined for arguments with too many different words to keep. Such a call vouches for nothing. */
export function echoMarks(secret: string, args: Json): string | undefined {
  const texts = textsIn(args).flatMap((text) => (text.includes("%") ? [text, percentDecoded(text)] : text));
  const runs = texts.map(runsOf);
  const pieces = new Set(runs.flat());
  if (pieces.size > MOST_RUNS) return undefined;
  let room = STRETCHED_CHARACTERS;
  for (const joined of runs.map((each) => each.join("")).sort((a, b) => a.length - b.length)) {
    if (joined.length < STRETCH) pieces.add(joined);
    for (const stretch of stretchesOf(joined.slice(0, room))) pieces.add(stretch);
    room = Math.max(0, room - joined.length);
  }
  return Array.from(pieces, (piece) => markOf(secret, piece)).join("");
}

/** A test for values that are made of nothing but what the model passed. */
export function echoTest(secret: string, marks: string): (text: string) => boolean {
  const passed = new Set(marks.match(new RegExp(`.{${MARK_LENGTH}}`, "g")));
  const wasPassed = (piece: string) => passed.has(markOf(secret, piece));
  return (text) => {
    if (passed.size === 0) return false;
    // A tool may put a scheme before a host that it was given.
    const runs = runsOf(percentDecoded(text).replace(/^(?:https?:\/\/|mailto:)/i, ""));
    if (runs.every(wasPassed)) return true;
    const joined = runs.join("").slice(0, STRETCHED_CHARACTERS);
    return joined.length < STRETCH ? wasPassed(joined) : stretchesOf(joined).every(wasPassed);
  };
}

/** The names of the tool's own arguments are not the model's words, but keys further in may be. */
function textsIn(value: Json | undefined, depth = 0): string[] {
  if (isList(value)) return value.flatMap((item) => textsIn(item, depth + 1));
  if (!isObject(value)) return value === undefined || value === null ? [] : [String(value)];
  const keys = depth === 0 ? [] : Object.keys(value);
  return keys.concat(Object.values(value).flatMap((item) => textsIn(item, depth + 1)));
}

function percentDecoded(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());
}

function runsOf(text: string): string[] {
  return foldName(plainForm(text)).match(/[\p{L}\p{N}]+/gu) ?? [];
}

function stretchesOf(text: string): string[] {
  return Array.from({ length: text.length - STRETCH + 1 }, (_, start) => text.slice(start, start + STRETCH));
}

function markOf(secret: string, piece: string): string {
  return keyedHash(secret, `passed ${piece}`).slice(0, MARK_LENGTH);
}
