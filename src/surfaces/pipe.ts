import type { Reply } from "../core/reply.ts";
import type { Caller, Request } from "../core/request.ts";
import type { Gate } from "../gate/gate.ts";
import { type Line, LineSplitter } from "../wire/lines.ts";
import { writeReplies } from "../wire/reply-bytes.ts";
import { requestFromLine } from "../wire/request.ts";

export interface Pipe {
  readonly input: Iterable<Buffer> | AsyncIterable<Buffer>;
  /** Must not return before the reader has room, so that a slow reader slows the input. */
  write(lines: Buffer): void;
  readonly maxLine: number;
  readonly caller?: Caller | undefined;
  /** Hears each batch once it is answered. */
  readonly listener?: ((requests: readonly Request[], replies: readonly Reply[]) => Promise<void>) | undefined;
}

// A commit to a log waits for the disk, so it takes many lines. Otherwise few are quicker, since they stay in the cache.
const LINES_PER_COMMIT = { logged: 512, unlogged: 64 };

/** Answers each line of the input with one line. Lines that arrived together share one commit. */
export async function servePipe(gate: Gate, pipe: Pipe): Promise<void> {
  const splitter = new LineSplitter(pipe.maxLine);
  for await (const chunk of pipe.input) await answerLines(gate, pipe, splitter.push(chunk));
  await answerLines(gate, pipe, splitter.end());
}

async function answerLines(gate: Gate, pipe: Pipe, lines: readonly Line[]): Promise<void> {
  const size = LINES_PER_COMMIT[gate.store.logs ? "logged" : "unlogged"];
  for (let start = 0; start < lines.length; start += size) {
    const requests = lines.slice(start, start + size).map((line) => requestFromLine(line, pipe.caller));
    const replies = await gate.answerAll(requests);
    writeReplies(replies, pipe.write);
    if (pipe.listener !== undefined) await pipe.listener(requests, replies);
  }
}
