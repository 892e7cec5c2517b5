import type { Json, JsonObject } from "../core/json.ts";
import type { Allowed, Denied, NeedsApproval } from "../core/reply.ts";
import type { Caller } from "../core/request.ts";
import type { Standing } from "../core/verdict.ts";

/** An allowed call, handed to the code that runs it. Nobody else holds its values. */
export interface Job {
  readonly tool: string;
  /** What was judged, pins included. */
  readonly arguments: JsonObject;
  readonly caller: Caller;
  readonly run: string | undefined;
  readonly execution: string;
  /** Set if the gate has a signing key. */
  readonly permit: string | undefined;
  /** Fires when the time is up or the call is aborted. */
  readonly signal: AbortSignal;
}

/** What came of a job. */
export interface Report {
  /** Null if nobody can tell, such as after a lost connection. */
  readonly ok: boolean | null;
  /** Taken as `JSON.stringify` sees it. */
  readonly result?: unknown;
}

/** Where tools run. */
export interface Runner {
  /** A tool that it does not serve is no tool. Without this, it serves all. */
  serves?(tool: string): boolean;
  /** A throw is a failure, with the error's message as the result. */
  run(job: Job): Report | Promise<Report>;
}

export interface ExecuteOptions {
  /** Once this fires, the call never starts. A tool that is running gets the signal. */
  readonly signal?: AbortSignal | undefined;
  /** Milliseconds that a tool may take before it is recorded as failed. */
  readonly timeout?: number | undefined;
  /** Wait for approvers to sign: at most so many milliseconds, or with `true` until the request expires. */
  readonly wait?: boolean | number | undefined;
  /** Called when the waiting starts, and whenever another approver of a quorum has signed. */
  readonly onWaiting?: ((decision: NeedsApproval) => unknown) | undefined;
  /** The host's own prompt, for `"by": "host"`. Only `true` confirms. */
  readonly confirm?: ((decision: NeedsApproval) => boolean | Promise<boolean>) | undefined;
  /** Hears what a tool threw, which `returns` keeps from the model. */
  readonly onError?: ((error: unknown, job: Job) => void) | undefined;
}

/** What the model may see of a call that ran. */
export type Shown = {
  readonly ok: boolean | null;
  /** After `returns`. */
  readonly result?: Json | undefined;
  /** Why there is no result. */
  readonly withheld?: string | undefined;
};

export type Ran = Allowed &
  Shown & {
    /** For a mutation: whether it was seen to work. */
    readonly outcome?: Standing | undefined;
    /** The last read that was made to find that out. */
    readonly observation?: (Shown & { readonly tool: string }) | undefined;
  };

export type Execution = Ran | NeedsApproval | Denied;
