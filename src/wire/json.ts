// A strict JSON reader. `JSON.parse` hides repeated keys and rounded integers, and a second pass to find them would
// make reading twice as slow as this one pass over the bytes.
import { type Json, member, setMember } from "../core/json.ts";
import { keepLayout } from "../core/layouts.ts";
import { quote } from "../core/text.ts";
import { marksIn } from "./ascii.ts";
import { MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES, Unreadable } from "./limits.ts";
import { numberProblem } from "./number.ts";
import { asciiText, firstBytes, hashStep } from "./text-cache.ts";

/** A stretch of valid UTF-8. */
export interface Utf8 {
  readonly bytes: Buffer;
  /** Of all the bytes. The lines of one chunk share it. */
  readonly view?: DataView;
  readonly start: number;
  readonly end: number;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const END = -1;

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const WORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);
/** A double holds this many digits exactly, and so does the power of ten that scales them. */
const EXACT_DIGITS = 15;

/** What `JSON.parse` would give, unless two readers could take the text differently or it is too large. */
export function readJson(text: string | Utf8): Json | Unreadable {
  if (typeof text !== "string") return new Reader(text).whole();
  if (!text.isWellFormed()) return new Unreadable("It is not valid Unicode.");
  const bytes = Buffer.from(text);
  return new Reader({ bytes, start: 0, end: bytes.length }).whole();
}

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

class Reader {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly start: number;
  readonly end: number;
  at: number;
  values = 0;
  /** The first thing that is JSON and still refused. Reading goes on after it, to find the line's id. */
  flaw: string | undefined = undefined;
  flaws = 0;
  isIdFlawed = false;

  constructor({ bytes, view = viewOf(bytes), start, end }: Utf8) {
    this.bytes = bytes;
    this.view = view;
    this.start = start;
    this.end = end;
    this.at = start;
  }

  whole(): Json | Unreadable {
    try {
      const value = this.value(1);
      if (this.peek() !== END) throw this.unexpected("the end");
      return this.flaw === undefined ? value : new Unreadable(this.flaw, this.isIdFlawed ? null : member(value, "id"));
    } catch (error) {
      if (error instanceof Unreadable) return error;
      throw error;
    }
  }

  value(depth: number): Json {
    if (++this.values > MAX_VALUES) throw new Unreadable(TOO_MANY_VALUES);
    const first = this.peek();
    if (first === QUOTE) return this.string();
    if (first !== OPEN_OBJECT && first !== OPEN_LIST) return this.shortNumber() ?? this.word();
    if (depth > MAX_DEPTH) throw new Unreadable(TOO_DEEP);
    this.at++;
    return first === OPEN_OBJECT ? this.object(depth) : this.list(depth);
  }

  object(depth: number): Json {
    const members: Record<string, Json> = {};
    if (this.takes(CLOSE_OBJECT)) return members;
    // One bit for each key's length and first letter, so that most keys need no look-up to know that they are new.
    let seen = 0;
    do {
      if (this.peek() !== QUOTE) throw this.unexpected("a key in double quotes");
      const { flaws } = this;
      const key = this.string();
      const bit = 1 << (key.length * 5 + key.charCodeAt(0));
      if ((seen & bit) !== 0 && Object.hasOwn(members, key)) this.note(`The key ${quote(key)} is repeated.`);
      seen |= bit;
      if (!this.takes(COLON)) throw this.unexpected("a colon");
      setMember(members, key, this.value(depth + 1));
      if (this.flaws > flaws && depth === 1 && key === "id") this.isIdFlawed = true;
    } while (this.takes(COMMA));
    if (!this.takes(CLOSE_OBJECT)) throw this.unexpected("a comma or }");
    return members;
  }

  list(depth: number): Json {
    if (this.takes(CLOSE_LIST)) return [];
    const items = [this.value(depth + 1)];
    while (this.takes(COMMA)) items.push(this.value(depth + 1));
    if (!this.takes(CLOSE_LIST)) throw this.unexpected("a comma or ]");
    return items;
  }

  string(): string {
    const { bytes, view } = this;
    const start = this.at + 1;
    const stop = Math.min(this.end, bytes.length - 3);
    let hash = 0;
    for (let at = start; at < stop; at += 4) {
      const word = view.getInt32(at, true);
      const marks = marksIn(word);
      if (marks === 0) {
        hash = hashStep(hash, word);
        continue;
      }
      const plain = (31 - Math.clz32(marks & -marks)) >> 3;
      const close = at + plain;
      if (close >= this.end || bytes[close] !== QUOTE) break;
      this.at = close + 1;
      return asciiText(bytes, view, start, close, hashStep(hash, firstBytes(word, plain)));
    }
    return this.nativeString();
  }

  /** Escapes, other scripts and mistakes are left to the native reader. */
  nativeString(): string {
    const { bytes, end } = this;
    let close = this.at + 1;
    while (close < end && bytes[close] !== QUOTE) close += bytes[close] === BACKSLASH ? 2 : 1;
    try {
      const text: string = JSON.parse(bytes.toString("utf8", this.at, Math.min(close + 1, end)));
      this.at = close + 1;
      return text;
    } catch {
      throw this.unexpected("a closed string with no control character or unknown escape");
    }
  }

  /** Reads a number such as `12` or `19.99`. Any other word is left unread. */
  shortNumber(): number | undefined {
    const { bytes, end, at: start } = this;
    let digits = 0;
    let scale = 0;
    let at = start;
    for (; at < end && at - start <= EXACT_DIGITS; at++) {
      const byte = bytes[at] as number;
      if (byte === DOT && scale === 0 && at > start) scale = 1;
      else if (byte < ZERO || byte > ZERO + 9) break;
      else if (digits === 0 && scale === 0 && at > start) return undefined;
      else {
        digits = digits * 10 + (byte - ZERO);
        scale *= 10;
      }
    }
    if (at === start || at - start > EXACT_DIGITS || scale === 1 || (at < end && isInWord(bytes[at] as number)))
      return undefined;
    this.at = at;
    return scale === 0 ? digits : digits / scale;
  }

  word(): Json {
    let end = this.at;
    while (end < this.end && isInWord(this.bytes[end] as number)) end++;
    const word = this.bytes.toString("latin1", this.at, end);
    const known = WORDS.get(word);
    if (known === undefined && !NUMBER.test(word)) throw this.unexpected("a value");
    this.at = end;
    if (known !== undefined) return known;
    const problem = numberProblem(word);
    if (problem !== undefined) this.note(problem);
    return Number(word);
  }

  /** The next byte that is not white space. */
  peek(): number {
    for (; this.at < this.end; this.at++) {
      const byte = this.bytes[this.at] as number;
      if (byte > 0x20 || !isSpace(byte)) return byte;
    }
    return END;
  }

  takes(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  note(flaw: string): void {
    this.flaw ??= flaw;
    this.flaws++;
  }

  unexpected(wanted: string): Unreadable {
    const where = this.at < this.end ? `at byte ${this.at - this.start + 1}` : "where it ends";
    const hint = this.bytes[this.at] === 0 ? " It may be UTF-16. Send UTF-8." : "";
    return new Unreadable(`It is not JSON: expected ${wanted} ${where}.${hint}`);
  }
}

export function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x09 || byte === 0x0a || byte === 0x0d;
}

/** Letters, digits, signs and dots. */
function isInWord(byte: number): boolean {
  const letter = byte | 0x20;
  return (
    (byte >= ZERO && byte <= ZERO + 9) ||
    (letter >= 0x61 && letter <= 0x7a) ||
    byte === MINUS ||
    byte === DOT ||
    byte === 0x2b
  );
}

keepLayout(Reader, { bytes: Buffer.alloc(0), start: 0, end: 0 });
