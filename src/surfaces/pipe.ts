import type { Reply } from "../core/reply.ts";
import type { Caller, Request } from "../core/request.ts";
import type { Gate } from "../gate/gate.ts";
import { writeReplies } from "../wire/json-writer.ts";
import { type Line, LineSplitter } from "../wire/lines.ts";
import { requestFromLine } from "../wire/request.ts";
import { collectGarbage, collectIfGrown } from "./small-heap.ts";

export interface Pipe {
  readonly input: Iterable<Buffer> | AsyncIterable<Buffer>;
  /** Must not return before the reader has room, so that a slow reader slows the input. */
  write(lines: Buffer): void;
  readonly maxLine: number;
  readonly caller?: Caller | undefined;
  /** Hears each batch once it is answered. */
  readonly listener?: ((requests: readonly Request[], replies: readonly Reply[]) => Promise<void>) | undefined;
}

const LINES_PER_COMMIT = 512;
const SHORT_STREAM_BYTES = 16 * 1024;
const LONG_LINE_BYTES = 512 * 1024;

/** Answers each line of the input with one line. Lines that arrived together share one commit. */
export async function servePipe(gate: Gate, pipe: Pipe): Promise<void> {
  const splitter = new LineSplitter(pipe.maxLine);
  let bytes = 0;
  for await (const chunk of pipe.input) {
    bytes += chunk.length;
    if (bytes > SHORT_STREAM_BYTES) collectIfGrown();
    await answerLines(gate, pipe, splitter.push(chunk));
  }
  await answerLines(gate, pipe, splitter.end());
}

async function answerLines(gate: Gate, pipe: Pipe, lines: readonly Line[]): Promise<void> {
  // V8 lets the copies of a long line pile up past a small container's limit.
  const collect = lines.some(isLong) ? collectGarbage : undefined;
  for (let start = 0; start < lines.length; start += LINES_PER_COMMIT) {
    collect?.();
    const requests = lines.slice(start, start + LINES_PER_COMMIT).map((line) => requestFromLine(line, pipe.caller));
    collect?.();
    const replies = await gate.answerAll(requests);
    collect?.();
    writeReplies(replies, pipe.write);
    if (pipe.listener !== undefined) await pipe.listener(requests, replies);
  }
}

function isLong(line: Line): boolean {
  return "bytes" in line && line.end - line.start > LONG_LINE_BYTES;
}
