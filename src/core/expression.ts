import type { JsonObject } from "./json.ts";
import type { Caller } from "./request.ts";

/** What a policy's CEL can see. */
export interface Variables {
  /** The arguments, after pins. */
  readonly args: JsonObject;
  readonly caller: Caller;
  readonly tool: { readonly name: string; readonly class: string; readonly mutates: boolean };
  readonly run: RunView;
  /** Milliseconds since the epoch. CEL sees a timestamp. */
  readonly now: number;
  /** Only in an outcome's `expect`. */
  readonly result?: unknown;
}

export interface RunView {
  /** Empty for a request that names no run. */
  readonly id: string;
  readonly labels: readonly string[];
  readonly calls: number;
  readonly turns: number;
  readonly cost: number;
}

/** A compiled CEL expression. It gives plain JSON (all numbers are JS numbers), and throws if it cannot be evaluated. */
export type Expression = (variables: Variables) => unknown;
