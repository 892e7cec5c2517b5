import { type ChildProcess, spawn } from "node:child_process";
import type { Json } from "../../core/json.ts";
import { remitCommand } from "../../gate/own-command.ts";
import { REPLY_LIMIT, tooLarge } from "../connection.ts";
import { type Database, Refused } from "./database.ts";
import { type Answer, type Query, tablesIn } from "./sqlite-file.ts";

const MOST_READERS = 4;

/** SQLite's driver blocks its thread and cannot be interrupted, so queries run in processes that can be killed. */
export function openSqlite(path: string): Database {
  const readers = new Readers(path);
  return {
    tables: async () => tablesIn(path),
    placeholder: () => "?",
    async rows(statement, values, signal): Promise<Json[]> {
      const answer = await readers.ask({ statement, values }, signal);
      if ("refused" in answer) throw new Refused(answer.refused);
      if ("isTooLarge" in answer) throw tooLarge(REPLY_LIMIT);
      return answer.rows;
    },
    close: async () => readers.close(),
  };
}

/** Processes that each run one query at a time. They start on demand and are used again. */
class Readers {
  readonly #all = new Set<ChildProcess>();
  readonly #idle = new Set<ChildProcess>();
  readonly #waiting: (() => void)[] = [];
  #isClosed = false;

  constructor(private readonly path: string) {}

  async ask(query: Query, signal: AbortSignal): Promise<Answer> {
    const reader = await this.#take(signal);
    const kill = () => reader.kill("SIGKILL");
    signal.addEventListener("abort", kill);
    try {
      const answer = await new Promise<Answer>((resolve, reject) => {
        const ended = () => reject(new Error("the process that ran its query ended"));
        reader.once("close", ended).once("message", (message: Answer) => {
          reader.off("close", ended);
          resolve(message);
        });
        reader.send(query);
      });
      if (!reader.killed) this.#idle.add(reader);
      return answer;
    } finally {
      signal.removeEventListener("abort", kill);
      this.#wake();
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const reader of this.#all) reader.kill("SIGKILL");
  }

  async #take(signal: AbortSignal): Promise<ChildProcess> {
    for (;;) {
      signal.throwIfAborted();
      if (this.#isClosed) throw new Error("it was closed");
      const [idle] = this.#idle;
      if (idle && this.#idle.delete(idle)) return idle;
      if (this.#all.size < MOST_READERS) return this.#start();
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
  }

  #start(): ChildProcess {
    const [program = "", ...args] = remitCommand();
    const reader = spawn(program, [...args, "read-sqlite", this.path], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#all.add(reader);
    // Whatever went wrong, `close` follows, and that fails the query.
    reader.on("error", () => reader.kill("SIGKILL"));
    return reader.on("close", () => {
      this.#all.delete(reader);
      this.#idle.delete(reader);
      this.#wake();
    });
  }

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
