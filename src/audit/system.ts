import { unlinkSync } from "node:fs";
import { codeOf } from "../core/text.ts";

/** Blocks the thread, for waits inside a commit that must not yield. */
export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

export function removeIfPresent(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}
