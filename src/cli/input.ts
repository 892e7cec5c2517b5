import { readSync } from "node:fs";
import { blocking } from "./output.ts";

const STDIN = 0;

/**
 * Standard input, read by blocking, which starts sooner and answers faster than a stream. Nothing else in the process
 * runs while it waits, but for `beforeRead`. Each chunk is valid until the next is asked for.
 */
export function* blockingInput(chunkBytes = 64 * 1024, beforeRead = () => {}): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(chunkBytes);
  const read = () => {
    beforeRead();
    return readSync(STDIN, buffer);
  };
  for (let length = blocking(read); length > 0; length = blocking(read)) yield buffer.subarray(0, length);
}
