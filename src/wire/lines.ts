import { isUtf8 } from "node:buffer";
import { Unreadable } from "./limits.ts";

export type Line = string | Unreadable;

const NEWLINE = 0x0a;
const BLANK = /^[ \t\r]*$/;

/** Cuts a stream of bytes into lines, holding at most one line. Blank lines and byte order marks are dropped. */
export class LineSplitter {
  readonly #maxBytes: number;
  #held: Buffer[] = [];
  #heldBytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The lines that this chunk completes. The chunk's memory may be reused afterwards. */
  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    const first = chunk.indexOf(NEWLINE);
    const last = chunk.lastIndexOf(NEWLINE);
    if (first !== -1) {
      this.#finishLine(chunk.subarray(0, first), lines);
      if (first < last) this.#wholeLines(chunk.subarray(first + 1, last), lines);
    }
    const rest = chunk.subarray(last + 1);
    this.#heldBytes += rest.length;
    if (this.#isOverflowing()) this.#held = [];
    else if (rest.length > 0) this.#held.push(Buffer.from(rest));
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

  #finishLine(tail: Buffer, lines: Line[]): void {
    if (this.#isOverflowing()) lines.push(this.#tooLong());
    else this.#oneLine(this.#held.length === 0 ? tail : Buffer.concat([...this.#held, tail]), lines);
    this.#held = [];
    this.#heldBytes = 0;
  }

  #wholeLines(bytes: Buffer, lines: Line[]): void {
    if (bytes.length <= this.#maxBytes && isUtf8(bytes)) {
      for (const line of bytes.toString().split("\n")) keepText(line, lines);
      return;
    }
    for (let start = 0; start < bytes.length; ) {
      const newline = bytes.indexOf(NEWLINE, start);
      const end = newline === -1 ? bytes.length : newline;
      this.#oneLine(bytes.subarray(start, end), lines);
      start = end + 1;
    }
  }

  #oneLine(bytes: Buffer, lines: Line[]): void {
    if (bytes.length - Number(bytes.at(-1) === 0x0d) > this.#maxBytes) lines.push(this.#tooLong());
    else if (isUtf8(bytes)) keepText(bytes.toString(), lines);
    else lines.push(new Unreadable("The line is not valid UTF-8."));
  }

  #tooLong(): Unreadable {
    return new Unreadable(`The line is too long: the limit is ${this.#maxBytes} bytes (--max-line).`);
  }
}

function keepText(line: string, lines: Line[]): void {
  const text = line.charCodeAt(0) === 0xfeff ? line.slice(1) : line;
  if (text.startsWith("{") || !BLANK.test(text)) lines.push(text);
}
