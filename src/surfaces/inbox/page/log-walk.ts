import type { LogEntry, LogSlice } from "../protocol.ts";

/** Reads the log backwards, a slice at a time. */
export class LogWalk {
  isAtStart = false;
  #before: number | undefined;
  #reading: Promise<void> | undefined;

  constructor(
    private readonly read: (before: number | undefined) => Promise<LogSlice>,
    private readonly take: (entry: LogEntry) => void,
  ) {}

  /** Those who ask while a slice is on its way share it, so no entry is taken twice. */
  step(): Promise<void> {
    this.#reading ??= this.#readNext().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #readNext(): Promise<void> {
    const { entries, next } = await this.read(this.#before);
    for (const entry of entries) this.take(entry);
    this.#before = next;
    this.isAtStart = next === undefined;
  }
}
