import type { Readable, Writable } from "node:stream";
import {
  INVALID_REQUEST,
  isJSONRPCRequest,
  type JSONRPCMessage,
  PARSE_ERROR,
  type Transport,
} from "@modelcontextprotocol/server";
import { isObject, member, memberAt } from "../../core/json.ts";
import { isId } from "../../wire/fields.ts";
import { readJson } from "../../wire/json.ts";
import { Unreadable } from "../../wire/limits.ts";
import { type Line, LineSplitter } from "../../wire/lines.ts";

interface StdioOptions {
  readonly input: Readable;
  readonly output: Writable;
  readonly maxLine: number;
  /** A line was refused before the protocol saw it. */
  refused(problem: string, id: unknown): void;
  /** The client has closed its end. Requests that it sent before are still answered. */
  ended(): void;
}

/** MCP over stdio, read as strictly as Remit's own wire: the SDK would round a large id and take a repeated key. */
export class StrictStdio implements Transport {
  onclose?: (() => void) | undefined;
  onmessage?: Transport["onmessage"];
  readonly closed: Promise<void>;
  readonly #options: StdioOptions;
  readonly #unanswered = new Set<unknown>();
  /** Our own requests to the client. */
  readonly #asked = new Set<string | number>();
  #state: "open" | "draining" | "closed" = "open";
  #markClosed = () => {};

  constructor(options: StdioOptions) {
    this.#options = options;
    this.closed = new Promise((resolve) => {
      this.#markClosed = resolve;
    });
  }

  async start(): Promise<void> {
    const { input, output, maxLine, ended } = this.#options;
    const splitter = new LineSplitter(maxLine);
    input.on("data", (chunk: Buffer) => {
      for (const line of splitter.push(chunk)) this.#receive(line);
    });
    input.on("end", () => {
      for (const line of splitter.end()) this.#receive(line);
      if (this.#state === "open") this.#state = "draining";
      ended();
      const error = { code: INVALID_REQUEST, message: "The client has closed its end." };
      for (const id of this.#asked) this.onmessage?.({ jsonrpc: "2.0", id, error });
      this.#settle(undefined);
    });
    input.on("error", () => this.close());
    output.on("error", () => this.close()).on("drain", () => input.resume());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#state === "closed") return;
    if ("method" in message && "id" in message) {
      if (this.#state === "draining") throw new Error("The client has closed its end.");
      this.#asked.add(message.id);
    }
    this.#write(message);
    if (!("method" in message)) this.#settle(message.id);
  }

  async close(): Promise<void> {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#options.input.destroy();
    this.onclose?.();
    this.#markClosed();
  }

  #receive(line: Line): void {
    const message = line instanceof Unreadable ? line : readJson(line);
    const method = member(message, "method");
    const id = message instanceof Unreadable ? message.id : member(message, "id");
    if (message instanceof Unreadable) this.#refuse(isId(id) ? INVALID_REQUEST : PARSE_ERROR, message.problem, id);
    else if (!isObject(message)) this.#refuse(INVALID_REQUEST, "Send one JSON object on each line, and no batch.", id);
    else if (method !== undefined && id !== undefined && !isJSONRPCRequest(message)) {
      this.#refuse(INVALID_REQUEST, "It is not a JSON-RPC request.", id);
    } else {
      if (method === undefined && isId(id)) this.#asked.delete(id);
      // A subscription is answered only when the connection ends.
      if (method !== undefined && id !== undefined && method !== "subscriptions/listen") this.#unanswered.add(id);
      if (method === "notifications/cancelled") this.#settle(memberAt(message, ["params", "requestId"]));
      this.onmessage?.(message as JSONRPCMessage);
    }
  }

  #refuse(code: number, problem: string, id: unknown): void {
    this.#options.refused(problem, id);
    this.#write({ jsonrpc: "2.0", id: isId(id) ? id : null, error: { code, message: problem } });
  }

  /** A client that does not read its answers gets no more requests read. */
  #write(message: object): void {
    if (!this.#options.output.write(`${JSON.stringify(message)}\n`)) this.#options.input.pause();
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#state === "draining" && this.#unanswered.size === 0) void this.close();
  }
}
