import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  realpathSync,
  statSync,
} from "node:fs";
import type { AuditEvent } from "../core/event.ts";
import { messageOf } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { linesBackward } from "./file-lines.ts";
import { tidyFileLock, withFileLock } from "./file-lock.ts";
import { emptyHead, extendChain, type Head, isTorn, type PruneEvent, parseRecord, RECORD_VERSION } from "./record.ts";
import type { AuditSink } from "./sink.ts";

/** The log as hash-chained JSON lines. It goes on from the last record in the file, whoever wrote that. */
export function openAuditFile(path: string): AuditSink {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && !found.isFile()) return streamLog(path);
    return new FileLog(path);
  } catch (error) {
    throw new UserError(`Cannot use ${path} as the audit log: ${messageOf(error)}`);
  }
}

/** A pipe or a device, such as `/dev/stderr`, cannot be read back. It gets a chain of its own. */
function streamLog(path: string): AuditSink {
  const file = openSync(path, "a");
  let head = emptyHead(1);
  return {
    append(events, now) {
      const next = extendChain(head, events, now);
      appendFileSync(file, next.lines.map((line) => `${line}\n`).join(""));
      head = next.head;
    },
    close: () => closeSync(file),
  };
}

export class FileLog implements AuditSink {
  readonly #path: string;
  #file: number;
  #head = emptyHead(1);
  /** The size of the file when `#head` was its last record. */
  #size = -1;

  constructor(path: string) {
    this.#file = openSync(path, "a+", 0o600);
    this.#path = realpathSync(path);
    try {
      withFileLock(this.#path, () => this.#catchUp());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  append(events: readonly (AuditEvent | PruneEvent)[], now: number): void {
    if (events.length === 0) return;
    withFileLock(this.#path, () => {
      this.#catchUp();
      const { lines, head } = extendChain(this.#head, events, now);
      const bytes = Buffer.from(`${lines.join("\n")}\n`);
      try {
        appendFileSync(this.#file, bytes);
      } catch (error) {
        ftruncateSync(this.#file, this.#size);
        throw error;
      }
      this.#head = head;
      this.#size += bytes.length;
    });
    fdatasyncSync(this.#file);
  }

  close(): void {
    closeSync(this.#file);
    tidyFileLock(this.#path);
  }

  /** Learns what other processes did since the last write: they may have added records, or replaced the file. */
  #catchUp(): void {
    let { ino, size } = fstatSync(this.#file);
    if (statSync(this.#path, { throwIfNoEntry: false })?.ino !== ino) {
      const replaced = this.#file;
      this.#file = openSync(this.#path, "a+", 0o600);
      closeSync(replaced);
      this.#head = emptyHead(1);
      this.#size = -1;
      size = fstatSync(this.#file).size;
    }
    if (size === this.#size) return;
    const last = mendTail(this.#file, size);
    // If records of ours were cut off, going on from them keeps the gap in sight.
    if (last.seq >= this.#head.seq) this.#head = last;
    this.#size = fstatSync(this.#file).size;
  }
}

/** Leaves the file ending in a whole line, and gives its last record. A file that is no log is left untouched. */
function mendTail(file: number, size: number): Head {
  let head = emptyHead(1);
  let mend = () => {};
  for (const { text, position, ended } of linesBackward(file, size)) {
    if (!ended && isTorn(text)) {
      mend = () => ftruncateSync(file, position);
      continue;
    }
    const record = parseRecord(text);
    if (!record) throw new Error("its last line is not an audit record");
    if (record.v > RECORD_VERSION) throw new Error("a newer version of Remit wrote it");
    if (!ended) mend = () => appendFileSync(file, "\n");
    head = { chain: record.chain, seq: record.seq, hash: record.hash };
    break;
  }
  mend();
  return head;
}
