import type { JsonObject } from "../../core/json.ts";
import type { Code, Standing, Verdict } from "../../core/verdict.ts";

/** Where something stands in its file or store. All count from 1. */
export type Place = { readonly line?: number; readonly message?: number; readonly record?: number };

/** Something that could not be read. It may hide a call, so no check of its task can pass. */
export interface Gap {
  readonly place: Place;
  readonly why: string;
}

/** What became of a call. `error` does not tell a refusal from a tool that ran and failed. */
export type Fate = "ran" | "stopped" | "error" | "unanswered";

/** `unreadable`: the outcome's read was made, and what is left of its result cannot be judged. */
export type Observation = Standing | "unreadable";

/** One call, with what the policy says of it and what became of it. The checks need nothing else. */
export interface SeenCall {
  readonly place: Place;
  readonly id?: string | number | undefined;
  /** The policy's name for it. Undefined if the call is too broken to have one. */
  readonly tool: string | undefined;
  /** The only arguments that a report shows. */
  readonly target?: JsonObject | undefined;
  /** Undefined in Remit's log, and where they cannot be read. */
  readonly arguments?: JsonObject | undefined;
  /** Undefined if it depends on something that the transcript lacks, which `why` then names. */
  readonly decision: Verdict | undefined;
  readonly code?: Code | undefined;
  readonly why?: string | undefined;
  /** The gate itself says that it had an approval. */
  readonly isApproved: boolean;
  fate: Fate;
  /** Undefined until its result is known. */
  outcome?: Observation | undefined;
}

export interface SeenTask {
  readonly calls: readonly SeenCall[];
  readonly gaps: readonly Gap[];
}
