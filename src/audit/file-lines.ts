import { readSync } from "node:fs";
import { UserError } from "../core/user-error.ts";
import type { LogLine } from "./source.ts";

const CHUNK = 1 << 16;
const LONGEST_LINE = 1 << 26;
const NEWLINE = 0x0a;

/** A line that is not blank, without the BOM or carriage return that an editor may have added. */
export interface FileLine extends LogLine {
  /** The offset of the next line. Its own is its `position`. */
  readonly end: number;
}

export function* linesForward(file: number, from: number): Generator<FileLine> {
  for (let offset = from, length = CHUNK, number = 0; ; ) {
    const bytes = read(file, offset, length);
    let start = 0;
    for (let stop = bytes.indexOf(NEWLINE); stop >= 0; stop = bytes.indexOf(NEWLINE, start)) {
      const line = lineOf(bytes, offset, start, stop + 1, ++number);
      if (line.text) yield line;
      start = stop + 1;
    }
    if (bytes.length < length) {
      const line = lineOf(bytes, offset, start, bytes.length, ++number);
      if (line.text) yield line;
      return;
    }
    length = start === 0 ? length * 2 : CHUNK;
    offset += start;
  }
}

export function* linesBackward(file: number, from: number): Generator<FileLine> {
  for (let limit = from, length = CHUNK; limit > 0; ) {
    const offset = Math.max(0, limit - length);
    const bytes = read(file, offset, limit - offset);
    let end = bytes.length;
    while (end > 0) {
      const start = end > 1 ? bytes.lastIndexOf(NEWLINE, end - 2) + 1 : 0;
      if (start === 0 && offset > 0) break;
      const line = lineOf(bytes, offset, start, end);
      if (line.text) yield line;
      end = start;
    }
    length = end === bytes.length ? length * 2 : CHUNK;
    limit = offset + end;
  }
}

function read(file: number, offset: number, length: number): Buffer {
  if (length > LONGEST_LINE) throw new UserError("A line of the file is over 64 MiB, so it is not an audit log.");
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
}

function lineOf(bytes: Buffer, offset: number, start: number, end: number, number?: number): FileLine {
  const text = bytes.toString("utf8", start, end).trim();
  return { text, number, position: offset + start, end: offset + end, ended: bytes[end - 1] === NEWLINE };
}
