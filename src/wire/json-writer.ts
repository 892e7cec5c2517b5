// On a busy pipe, `JSON.stringify` and encoding its text took longer than deciding. So small values in plain ASCII are
// written here straight as bytes. Each `put` writes at `at` and gives the index after, or `UNFIT` to leave the value to
// `JSON.stringify`.
import type { Json } from "../core/json.ts";
import type { Reply } from "../core/reply.ts";
import { marksIn } from "./ascii.ts";
import { replyPieces } from "./reply.ts";

const CAPACITY = 256 * 1024;
const LONGEST_TEXT = 2048;
const UNFIT = CAPACITY;
const QUOTE = 0x22;
const COMMA = 0x2c;
const ZERO = 0x30;
const BACKSLASH = 0x5c;

/** With room to spare, so that no single `put` has to check for the end as it goes. */
const bytes = Buffer.allocUnsafeSlow(CAPACITY + 4 * LONGEST_TEXT);
const view = new DataView(bytes.buffer);
const encoder = new TextEncoder();

/** Bytes that were written before. A double holds eight ASCII bytes exactly, and is copied as fast as one character. */
interface Stamp {
  readonly length: number;
  readonly doubles: readonly number[];
}

/** The members whose few values come again and again. */
const STEADY = new Set(["decision", "code", "reason", "rule", "why", "route", "tool", "policy"]);
const MOST_STAMPS = 1024;
const LONGEST_STAMP = 256;

/** For each key, the stamp of `"key":`, and for a steady one, those of `"key":"value"`. */
const keys = new Map<string, Stamp & { readonly withValue: Map<string, Stamp> | undefined }>();

/** Writes one line for each reply. What `write` gets is valid only until it returns. */
export function writeReplies(replies: readonly Reply[], write: (lines: Buffer) => void): void {
  let end = 0;
  for (const reply of replies) {
    const next = putByte(0x0a, putObject(reply, end));
    if (next < CAPACITY) {
      end = next;
      continue;
    }
    for (const piece of replyPieces(reply)) end = putText(piece, end, write);
    bytes[end++] = 0x0a;
  }
  if (end > 0) write(bytes.subarray(0, end));
}

/** Puts any text, writing out what is there whenever it is full. */
function putText(text: string, at: number, write: (lines: Buffer) => void): number {
  for (let rest = text, start = at; ; start = 0) {
    const { read, written } = encoder.encodeInto(rest, bytes.subarray(start, CAPACITY));
    if (read === rest.length) return start + written;
    write(bytes.subarray(0, start + written));
    rest = rest.slice(read);
  }
}

/** Until it is compiled this code is the slower, and a hook ends before that. */
const COLD_TEXTS = 100;
let textsMade = 0;

/** What `JSON.stringify` gives, and for small plain values much sooner. */
export function jsonText(value: Json): string {
  const end = ++textsMade > COLD_TEXTS ? putValue(value, 0) : UNFIT;
  return end < CAPACITY ? bytes.toString("latin1", 0, end) : JSON.stringify(value);
}

function putValue(value: Json, at: number): number {
  if (at >= CAPACITY) return UNFIT;
  if (typeof value === "string") return putString(value, at);
  if (typeof value === "number") return putNumber(value, at);
  if (typeof value === "boolean" || value === null) return putPlain(`${value}`, at);
  if (typeof value !== "object") return UNFIT;
  if (!Array.isArray(value)) return putObject(value as Record<string, Json>, at);
  let end = at;
  for (let index = 0; index < value.length; index++) end = putValue(value[index], putByte(index ? COMMA : 0x5b, end));
  return putByte(0x5d, end === at ? putByte(0x5b, at) : end);
}

function putObject(members: Readonly<Record<string, Json | undefined>>, at: number): number {
  let end = at;
  for (const key in members) {
    const value = members[key];
    if (value !== undefined) end = putMember(key, value, putByte(end === at ? 0x7b : COMMA, end));
  }
  return putByte(0x7d, end === at ? putByte(0x7b, at) : end);
}

function putMember(key: string, value: Json, at: number): number {
  if (at >= CAPACITY) return UNFIT;
  const known = keys.get(key);
  if (known === undefined) return putValue(value, putNewKey(key, at));
  if (known.withValue === undefined || typeof value !== "string" || value.length > LONGEST_STAMP) {
    return putValue(value, putStamp(known, at));
  }
  const stamp = known.withValue.get(value);
  if (stamp !== undefined) return putStamp(stamp, at);
  const end = putString(value, putStamp(known, at));
  if (end < CAPACITY) remember(known.withValue, value, stampOf(at, end));
  return end;
}

function putNewKey(key: string, at: number): number {
  const end = putByte(0x3a, putString(key, at));
  if (end >= CAPACITY || key.length > LONGEST_STAMP) return end;
  const { length, doubles } = stampOf(at, end);
  remember(keys, key, { length, doubles, withValue: STEADY.has(key) ? new Map() : undefined });
  return end;
}

function stampOf(start: number, end: number): Stamp {
  const doubles: number[] = [];
  view.setFloat64(end, 0);
  for (let at = start; at < end; at += 8) doubles.push(view.getFloat64(at, true));
  return { length: end - start, doubles };
}

function remember<S extends Stamp>(stamps: Map<string, S>, text: string, stamp: S): void {
  if (stamps.size >= MOST_STAMPS) stamps.clear();
  stamps.set(text, stamp);
}

function putStamp({ length, doubles }: Stamp, at: number): number {
  for (let index = 0; index < doubles.length; index++) view.setFloat64(at + 8 * index, doubles[index] as number, true);
  return at + length;
}

function putString(text: string, at: number): number {
  const { length } = text;
  if (at >= CAPACITY || length > LONGEST_TEXT) return UNFIT;
  let end = at;
  let index = 0;
  bytes[end++] = QUOTE;
  for (; index + 4 <= length; index += 4, end += 4) {
    const even = text.charCodeAt(index) | (text.charCodeAt(index + 2) << 16);
    const odd = text.charCodeAt(index + 1) | (text.charCodeAt(index + 3) << 16);
    const word = even | (odd << 8);
    if (((even | odd) & 0xff80ff80) !== 0 || marksIn(word) !== 0) break;
    view.setInt32(end, word, true);
  }
  for (; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x20 || code > 0x7e) return UNFIT;
    if (code === QUOTE || code === BACKSLASH) bytes[end++] = BACKSLASH;
    bytes[end++] = code;
  }
  bytes[end++] = QUOTE;
  return end;
}

/** Finding a fraction's shortest digits is slow, and most fractions are money. */
function putNumber(value: number, at: number): number {
  if (!Number.isFinite(value)) return UNFIT;
  const cents = Math.round(value * 100);
  if (!(cents > 0 && cents < 2 ** 31 && cents / 100 === value)) return putPlain(`${value}`, at);
  let end = putDigits((cents / 100) | 0, at);
  if (cents % 100 !== 0) end = putByte(ZERO + (((cents % 100) / 10) | 0), putByte(0x2e, end));
  return cents % 10 === 0 ? end : putByte(ZERO + (cents % 10), end);
}

function putDigits(whole: number, at: number): number {
  return putByte(ZERO + (whole % 10), whole < 10 ? at : putDigits((whole / 10) | 0, at));
}

function putPlain(text: string, at: number): number {
  for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
  return at + text.length;
}

function putByte(byte: number, at: number): number {
  if (at >= CAPACITY) return UNFIT;
  bytes[at] = byte;
  return at + 1;
}
