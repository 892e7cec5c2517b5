import type { Json } from "./json.ts";
import type { Objection } from "./reply.ts";
import type { Verdict } from "./verdict.ts";

/** One check that a request went through. `explain` and coverage read these, so they cannot disagree with the gate. */
export interface TraceEntry {
  readonly check:
    | "run"
    | "tool"
    | "grant"
    | "pin"
    | "schema"
    | "scope"
    | "rule"
    | "class"
    | "cost"
    | "budget"
    | "approval";
  /** The tool, argument, class, rule id or budget id; for a grant, its index. */
  readonly name: string;
  readonly verdict: Verdict;
  /** The value that the check looked at. Never a secret one. */
  readonly saw?: Json | undefined;
  readonly objection?: Objection | undefined;
}

export type Trace = (entry: TraceEntry) => void;
