import {
  appendFileSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  statSync,
} from "node:fs";
import { type FileLine, linesBackward, linesForward } from "./file-lines.ts";
import { tidyFileLock, withFileLock } from "./file-lock.ts";
import { FileLog } from "./file-log.ts";
import type { Head } from "./record.ts";
import { type Batches, type LogLine, type LogSource, nextPoll, pruneEvent, type Search } from "./source.ts";
import { removeIfPresent } from "./system.ts";

const BATCH = 500;

/** The log in a file of JSON lines. */
export class FileSource implements LogSource {
  #file: number;

  constructor(readonly location: string) {
    this.#file = openSync(location, "r");
    if (fstatSync(this.#file).isFile()) return;
    closeSync(this.#file);
    throw new Error("it is not a regular file.");
  }

  startsWith(text: string): boolean {
    const start = Buffer.alloc(text.length);
    return start.toString("latin1", 0, readSync(this.#file, start, 0, start.length, 0)) === text;
  }

  oldestFirst(search: Search): Batches {
    this.#reopenIfReplaced();
    return batched(linesForward(this.#file, search.from ?? 0), search);
  }

  newestFirst(search: Search, before: number | undefined): Batches {
    this.#reopenIfReplaced();
    return batched(linesBackward(this.#file, Math.min(before ?? Infinity, fstatSync(this.#file).size)), search);
  }

  async *follow(search: Search): Batches {
    let last: FileLine | undefined;
    let offset = search.from ?? 0;
    function* wholeLines(file: number) {
      for (const line of linesForward(file, offset)) {
        if (!line.ended) return;
        last = line;
        offset = line.end;
        yield line;
      }
    }
    for (; ; await nextPoll()) {
      yield* batched(wholeLines(this.#file), search);
      if (this.#reopenIfReplaced() || fstatSync(this.#file).size < offset) offset = this.#offsetAfter(last);
    }
  }

  async heads(): Promise<undefined> {
    return undefined;
  }

  /** Copies what stays to a new file, which takes the old one's place. Writers wait only while the last few lines move. */
  async prune(through: readonly Head[], last: LogLine): Promise<void> {
    if (through.length > 1) throw new Error("it holds several chains, as a copy of a database's log does.");
    const path = realpathSync(this.location);
    const log = new FileLog(path);
    log.append(through.map(pruneEvent), Date.now());
    log.close();
    const { ino, mode, uid, gid } = fstatSync(this.#file);
    const temporary = `${path}.${process.pid}.tmp`;
    const copy = openSync(temporary, "wx", 0o600);
    try {
      fchmodSync(copy, mode);
      fchownSync(copy, uid, gid);
      const [removed] = linesForward(this.#file, last.position);
      // Under the lock no write is half done, so nothing before this point will be taken back.
      const boundary = withFileLock(path, () => startOfLastLine(this.#file));
      copyRange(this.#file, removed?.end ?? 0, boundary, copy);
      withFileLock(path, () => {
        if (statSync(path).ino !== ino) throw new Error("another process replaced it meanwhile.");
        copyRange(this.#file, boundary, fstatSync(this.#file).size, copy);
        renameSync(temporary, path);
      });
    } finally {
      closeSync(copy);
      removeIfPresent(temporary);
      tidyFileLock(path);
    }
  }

  async close(): Promise<void> {
    closeSync(this.#file);
  }

  #reopenIfReplaced(): boolean {
    const current = statSync(this.location, { throwIfNoEntry: false });
    if (!current || current.ino === fstatSync(this.#file).ino) return false;
    const replaced = this.#file;
    this.#file = openSync(this.location, "r");
    closeSync(replaced);
    return true;
  }

  /** Where to go on in a file that was pruned or rotated: after the last line seen, or at its start if that is gone. */
  #offsetAfter(last: FileLine | undefined): number {
    for (const line of linesBackward(this.#file, fstatSync(this.#file).size)) {
      if (line.text === last?.text) return line.end;
    }
    return 0;
  }
}

async function* batched(lines: Iterable<FileLine>, { containing = [] }: Search): Batches {
  let batch: LogLine[] = [];
  for (const line of lines) {
    if (containing.every((text) => line.text.includes(text))) batch.push(line);
    if (batch.length < BATCH) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

function startOfLastLine(file: number): number {
  const [line] = linesBackward(file, fstatSync(file).size);
  return line?.position ?? 0;
}

function copyRange(source: number, start: number, end: number, target: number): void {
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (let offset = start; offset < end; ) {
    const length = readSync(source, buffer, 0, Math.min(buffer.length, end - offset), offset);
    if (length === 0) throw new Error("another process shortened it meanwhile.");
    appendFileSync(target, buffer.subarray(0, length));
    offset += length;
  }
  fsyncSync(target);
}
