import { readSync } from "node:fs";
import { blocking } from "./output.ts";

const STDIN = 0;

/**
 * Standard input, read by blocking, which starts sooner and answers faster than a stream. Nothing else in the process
 * runs while it waits. Each chunk is valid until the next is asked for.
 */
export function* blockingInput(chunkBytes = 64 * 1024): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(chunkBytes);
  for (;;) {
    const length = blocking(() => readSync(STDIN, buffer));
    if (length === 0) return;
    yield buffer.subarray(0, length);
  }
}
