import { isUtf8 } from "node:buffer";
import { isSpace, type Utf8, viewOf } from "./json.ts";
import { Unreadable } from "./limits.ts";

export type Line = Utf8 | Unreadable;

const NEWLINE = 0x0a;
const NOTHING = Buffer.alloc(0);
/** Memory that is not written to costs nothing. */
const GROWTH = 8;

/** Cuts a stream of bytes into lines, holding at most one line. Blank lines and byte order marks are dropped. */
export class LineSplitter {
  readonly #maxBytes: number;
  /** Holds the unfinished line. It is used again, since lines of megabytes would pile up before they were collected. */
  #held = NOTHING;
  /** How long the unfinished line is. Past the limit, its bytes are only counted. */
  #heldBytes = 0;
  /** The end of the last chunk. It goes into `#held` at the next push, when the line that lies there has been read. */
  #rest = NOTHING;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The lines that this chunk completes. Read them before the next push, and before the chunk's memory is reused. */
  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    const first = chunk.indexOf(NEWLINE);
    const last = chunk.lastIndexOf(NEWLINE);
    if (this.#rest.length > 0) this.#hold(this.#rest);
    this.#rest = first === -1 || last + 1 === chunk.length ? NOTHING : Buffer.from(chunk.subarray(last + 1));
    if (first === -1) this.#hold(chunk);
    else this.#finishLine(chunk.subarray(0, first), lines);
    if (first < last) this.#wholeLines(chunk.subarray(first + 1, last), lines);
    return lines;
  }

  /** The last line, if the stream did not end with a newline. */
  end(): Line[] {
    return this.push(Buffer.of(NEWLINE));
  }

  // One byte more may be the CR of a CRLF.
  #isOverflowing(): boolean {
    return this.#heldBytes > this.#maxBytes + 1;
  }

  #hold(bytes: Buffer): void {
    const start = this.#heldBytes;
    this.#heldBytes += bytes.length;
    if (this.#isOverflowing()) return;
    if (this.#heldBytes > this.#held.length) {
      const larger = Buffer.allocUnsafe(Math.min(GROWTH * this.#heldBytes, this.#maxBytes + 1));
      this.#held.copy(larger, 0, 0, start);
      this.#held = larger;
    }
    bytes.copy(this.#held, start);
  }

  #finishLine(tail: Buffer, lines: Line[]): void {
    if (this.#heldBytes === 0) {
      this.#wholeLines(tail, lines);
      return;
    }
    this.#hold(tail);
    if (this.#isOverflowing()) lines.push(this.#tooLong());
    else this.#wholeLines(this.#held.subarray(0, this.#heldBytes), lines);
    this.#heldBytes = 0;
  }

  #wholeLines(bytes: Buffer, lines: Line[]): void {
    const isAllUtf8 = isUtf8(bytes);
    const view = viewOf(bytes);
    for (let start = 0; start < bytes.length; ) {
      const newline = bytes.indexOf(NEWLINE, start);
      const end = newline === -1 ? bytes.length : newline;
      if (end - start - Number(bytes[end - 1] === 0x0d) > this.#maxBytes) lines.push(this.#tooLong());
      else if (isAllUtf8 || isUtf8(bytes.subarray(start, end))) keepUnlessBlank(bytes, view, start, end, lines);
      else lines.push(new Unreadable("The line is not valid UTF-8."));
      start = end + 1;
    }
  }

  #tooLong(): Unreadable {
    return new Unreadable(`The line is too long: the limit is ${this.#maxBytes} bytes (--max-line).`);
  }
}

function keepUnlessBlank(bytes: Buffer, view: DataView, from: number, end: number, lines: Line[]): void {
  let start = bytes[from] === 0xef && bytes[from + 1] === 0xbb && bytes[from + 2] === 0xbf ? from + 3 : from;
  while (start < end && isSpace(bytes[start] as number)) start++;
  if (start < end) lines.push({ bytes, view, start, end });
}

export function textOf({ bytes, start, end }: Utf8): string {
  return bytes.toString("utf8", start, end);
}
