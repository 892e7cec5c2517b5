// The words by which `remit eval` knows Remit's own answers in a transcript, shared with the code that writes them.
import type { DenyCode, Standing } from "./verdict.ts";

/** One text for every absent tool, so that a hidden one cannot be told from one that never existed. */
export const NO_SUCH_TOOL = "There is no such tool. Use only the tools that were listed for you.";
/** Begins the last sentence of the reason for `needs_approval`. */
export const SEND_AGAIN = "Send it again once approved by";
/** Begins the gateway's answer to a call that needs approval. */
export const NOT_RUN = "The call has not run.";
/** Begins all that a hook tells a coding agent. */
export const FROM_HOOK = "Remit: ";

/** Begins the gateway's answer to a call that is denied. */
export const deniedWith = (code: DenyCode) => `Denied (${code}):`;
/** Begins what the gateway adds to a mutation's result. */
export const outcomeIs = (standing: Standing) => `Outcome: ${standing}.`;
