import type { CallToolResult, CreateMessageRequest, Progress } from "@modelcontextprotocol/client";
import type { Json, JsonObject } from "../core/json.ts";
import type { Definition } from "../policy/lock.ts";
import type { Secrets } from "./secrets.ts";

/** The most that one reply of a source may hold. */
export const REPLY_LIMIT = 8 * 1024 * 1024;

export type HeaderValues = Readonly<Record<string, string>>;

/** What every kind of source is opened with, besides its own settings. */
export interface Opening {
  /** The policy's folder. */
  readonly folder: string;
  /** For discovery and sessions. A call brings its own. */
  readonly headers: HeaderValues;
  /** The names of all headers that the policy sets, in lower case. */
  readonly headerNames: readonly string[];
  readonly secrets: Secrets;
  readonly timeout: number;
  /** Tells the operator. */
  warn(message: string): void;
  /** The source says that its definitions have changed. */
  changed(): void;
  /** The connection is of no more use. */
  lost(): void;
}

export interface Discovery {
  readonly tools: ReadonlyMap<string, Definition>;
  /** What could not become a tool, and why. */
  readonly skipped: ReadonlyMap<string, string>;
}

export interface Call {
  /** The tool's name at the source. */
  readonly name: string;
  /** As locked. */
  readonly definition: Definition;
  /** As judged. */
  readonly arguments: JsonObject;
  readonly headers: HeaderValues;
  readonly signal: AbortSignal;
  readonly progress?: ((progress: Progress) => void) | undefined;
  readonly sample?: ((params: CreateMessageRequest["params"]) => Promise<unknown>) | undefined;
}

export interface Reply {
  /** What the model gets, unless the tool has `returns`. */
  readonly result: CallToolResult;
  /** The reply as data, for `returns`, `vouches` and outcomes. Undefined if it is not JSON. */
  readonly value: Json | undefined;
}

export type Reading = "resources/list" | "resources/read" | "prompts/list" | "prompts/get";

/** The one interface behind which MCP servers, HTTP APIs and databases stand. */
export interface Connection {
  /** The live definitions. With `wanted`, others may be left out. */
  discover(signal: AbortSignal, wanted?: ReadonlySet<string>): Promise<Discovery>;
  /** Sends the call once. A refusal is a reply with `isError`; throwing means that no reply came. */
  call(call: Call): Promise<Reply>;
  /** Resources and prompts, which only MCP servers have. */
  read?(method: Reading, params: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  close(): Promise<void>;
}

/** The call cannot have run: Remit could not put it into the source's terms, or it was turned away at the door. */
export class NotSent extends Error {}

export function tooLarge(limit: number): Error {
  return new Error(`it sent more than ${limit / 1024 / 1024} MiB`);
}

/** Defines each tool on its own, so that one that cannot be expressed does not take the others with it. */
export function defineEach<T>(
  items: Iterable<readonly [string, T]>,
  define: (item: T, name: string) => Definition,
  wanted: ReadonlySet<string> | undefined,
): Discovery {
  const tools = new Map<string, Definition>();
  const skipped = new Map<string, string>();
  for (const [name, item] of items) {
    if (wanted && !wanted.has(name)) continue;
    try {
      if (tools.delete(name) || skipped.has(name)) throw new Error("the source defines this name more than once");
      // As the lock would give it back, so that the two compare equal.
      tools.set(name, JSON.parse(JSON.stringify(define(item, name))));
    } catch (error) {
      skipped.set(name, error instanceof RangeError ? "it is nested too deeply" : (error as Error).message);
    }
  }
  return { tools, skipped };
}
