import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { quote } from "../../core/text.ts";
import { REPLY_LIMIT, tooLarge } from "../connection.ts";
import { parseExactly } from "../reply.ts";

/** Output that answers no request, per ten seconds. A server that writes more is flooding. */
const CHATTER_LIMIT = 32 * 1024 * 1024;
/** What a line costs beyond its length, so that empty ones count too. */
const LINE_WEIGHT = 100;
/** Progress and log lines past these rates are dropped. */
const PROGRESS_PER_SECOND = 200;
const LOG_LINES_PER_SECOND = 50;
const GRACE = 500;

interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
  log(line: string): void;
}

/**
 * A server as a child process. The SDK's own transport passes on part of our environment, reads without a limit on
 * the rate, and leaves the children of a launcher such as `npx` running.
 */
export class ChildTransport implements Transport {
  onclose?: (() => void) | undefined;
  onmessage?: Transport["onmessage"];
  /** Why it ended, if it has. */
  failure: Error | undefined;
  /** With `pid`, this is how the SDK knows a transport for stdio. */
  readonly stderr = null;
  readonly #launch: Launch;
  readonly #awaited = new Set<unknown>();
  readonly #mayProgress = rateLimit(PROGRESS_PER_SECOND, 1000);
  #child: ChildProcessWithoutNullStreams | undefined;
  #closed: Promise<void> | undefined;

  constructor(launch: Launch) {
    this.#launch = launch;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const { command, args, cwd, log } = this.#launch;
    if (!existsSync(cwd)) throw new Error(`there is no folder ${cwd}`);
    // Without PATH not even `#!/usr/bin/env node` works.
    const env = { PATH: process.env.PATH, ...this.#launch.env };
    const child = spawn(command, args, { cwd, env, detached: process.platform !== "win32" });
    this.#child = child;
    child.stdin.on("error", () => {});
    child.on("exit", async (code, signal) => {
      // Its last reply may still be in the pipe, which a child of its own could hold open for ever.
      await Promise.race([once(child, "close"), sleep(GRACE, null, { ref: false })]);
      this.#fail(new Error(`its process ended with ${signal ?? `exit code ${code}`}`));
    });
    const mayChatter = rateLimit(CHATTER_LIMIT, 10_000);
    const mayLog = rateLimit(LOG_LINES_PER_SECOND, 1000);
    const countChatter = (line: string) => {
      if (!mayChatter(line.length + LINE_WEIGHT)) this.#fail(new Error("it flooded its output"));
    };
    this.#readLines(child.stdout, (line) => this.#receive(line) || countChatter(line));
    this.#readLines(child.stderr, (line) => (mayLog(1) ? log(line) : countChatter(line)));
    await once(child, "spawn").catch((error) => {
      const help = command.includes(" ") ? '. Its arguments belong in "args"' : "";
      throw new Error(`the command ${quote(command)} cannot be started (${error.code})${help}`);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.#child || this.#closed) throw this.failure ?? new Error("it is not running");
    if ("method" in message && "id" in message) this.#awaited.add(message.id);
    // A server does not answer a call that was cancelled.
    if ("method" in message && message.method === "notifications/cancelled") {
      this.#awaited.delete(message.params?.requestId);
    }
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  close(): Promise<void> {
    if (!this.#closed) {
      this.#closed = this.#stop();
      this.onclose?.();
    }
    return this.#closed;
  }

  /** Whether the line answers a request. */
  #receive(line: string): boolean {
    if (!line.startsWith("{")) return false;
    try {
      // Only a result: in a schema, a 64-bit bound must stay a number.
      const message = line.includes('"structuredContent"') ? parseExactly(line) : JSON.parse(line);
      const answers = !("method" in message) && this.#awaited.delete(message.id);
      const isDropped =
        message.method === "notifications/message" ||
        (message.method === "notifications/progress" && !this.#mayProgress(1));
      if (!isDropped) this.onmessage?.(message);
      return answers;
    } catch {
      return false;
    }
  }

  #readLines(stream: NodeJS.ReadableStream, take: (line: string) => unknown): void {
    let partial = "";
    stream.setEncoding("utf8").on("data", (text: string) => {
      if (this.#closed) return;
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      if (lines[0].length > REPLY_LIMIT) return this.#fail(tooLarge(REPLY_LIMIT));
      partial = lines.pop() ?? "";
      for (const line of lines) if (!this.#closed) take(line.trim());
    });
  }

  #fail(failure: Error): void {
    if (this.#closed) return;
    this.failure = failure;
    this.#signal("SIGKILL");
    void this.close();
  }

  async #stop(): Promise<void> {
    const child = this.#child;
    if (!child?.pid) return;
    child.stdin.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      const isRunning = child.exitCode === null && child.signalCode === null;
      if (isRunning) await once(child, "exit", { signal: AbortSignal.timeout(GRACE) }).catch(() => {});
      this.#signal(signal);
    }
    child.stdout.destroy();
    child.stderr.destroy();
  }

  /** Reaches the server's whole process group. */
  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.pid) process.kill(process.platform === "win32" ? this.pid : -this.pid, signal);
    } catch {
      // All of it has ended already.
    }
  }
}

function rateLimit(most: number, window: number): (amount: number) => boolean {
  let since = 0;
  let used = 0;
  return (amount) => {
    const now = performance.now();
    if (now - since > window) [since, used] = [now, 0];
    used += amount;
    return used <= most;
  };
}
