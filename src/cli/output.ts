import { fstatSync, writeSync } from "node:fs";
import type { ChalkInstance } from "chalk";
import { pause } from "../audit/system.ts";
import { codeOf, visible, visibleLines } from "../core/text.ts";

const STDOUT = 1;
const STDERR = 2;

/** The reader has gone. That is how a pipeline such as `remit audit | head` ends, so it is not reported. */
export class ClosedPipe extends Error {}

/** Runs a blocking read or write. Another process may have left the descriptor non-blocking, so that is waited out. */
export function blocking(transfer: () => number): number {
  for (let wait = 0.05; ; wait = Math.min(wait * 1.5, 20)) {
    try {
      return transfer();
    } catch (error) {
      const code = codeOf(error);
      if (code === "EPIPE" || code === "ECONNRESET") throw new ClosedPipe();
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      pause(wait);
    }
  }
}

/** Returns once the reader has taken it all, which is the backpressure. */
export function write(output: string | Buffer, descriptor = STDOUT): void {
  const bytes = typeof output === "string" ? Buffer.from(output) : output;
  for (let done = 0; done < bytes.length; ) done += blocking(() => writeSync(descriptor, bytes, done));
}

export function print(line = ""): void {
  write(`${line}\n`);
}

export function printJson(value: unknown): void {
  print(visibleLines(JSON.stringify(value, null, 2)));
}

export function warn(line: string): void {
  write(`${line}\n`, STDERR);
}

/** Says why the command did not do its job, and makes it exit with 1. */
export function fail(why: string): void {
  process.exitCode = 1;
  warn(visible(why));
}

/** For servers. Not every parent reads standard error, and a full pipe must not stop the serving. */
export function logLine(line: string): void {
  if (!process.stderr.writableNeedDrain) process.stderr.write(`${line}\n`);
}

export function isTerminal(descriptor: 0 | 1 | 2): boolean {
  // `node:tty` loads the network stack, and a terminal is always a character device.
  return fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor);
}

/** Colours for standard output, or for standard error. They are off on a pipe and under `NO_COLOR`. */
export async function colours(stream: "stdout" | "stderr" = "stdout"): Promise<ChalkInstance> {
  const { Chalk, default: chalk, chalkStderr } = await import("chalk");
  return process.env.NO_COLOR ? new Chalk({ level: 0 }) : stream === "stdout" ? chalk : chalkStderr;
}
