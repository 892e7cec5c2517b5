import { closeSync, openSync, readSync } from "node:fs";
import { blocking, isTerminal, write } from "./output.ts";

/** Whether a person sees standard error and can answer, even while standard input is a pipe. */
export function canAsk(): boolean {
  return isTerminal(2) && (isTerminal(0) || process.platform !== "win32");
}

/** One line from the terminal, or undefined at its end. */
export function ask(question: string): string | undefined {
  const terminal = isTerminal(0) ? 0 : openSync("/dev/tty", "r");
  try {
    write(question, 2);
    const buffer = Buffer.alloc(4096);
    const length = blocking(() => readSync(terminal, buffer));
    return length === 0 ? undefined : buffer.toString("utf8", 0, length).trim();
  } finally {
    if (terminal !== 0) closeSync(terminal);
  }
}
