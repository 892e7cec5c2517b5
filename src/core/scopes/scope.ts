import type { Disk } from "../disk.ts";
import type { Variables } from "../expression.ts";
import type { Json } from "../json.ts";

/** Why a value is outside a scope. */
export interface Miss {
  /** Completes `Argument "path" …`, with no text from the request, since the audit log keeps it: `is outside /srv/app`. */
  readonly why: string;
  /** The offending value or part of it, through `quote`. Shown to the model and the approver unless it is secret. */
  readonly detail?: string;
  /** Set by a kind that has verdicts of its own (a shell's `ask` and `deny`). Otherwise the scope's `else` applies. */
  readonly verdict?: "deny" | "needs_approval";
}

/** The facts that a scope may consult. */
export interface ScopeContext extends Variables {
  readonly cwd: string | undefined;
  readonly disk: Disk;
  /** Absolute paths of Remit's own files. Each, and all under it, is outside every path and shell scope. */
  readonly ownFiles: readonly string[];
  /** Whether the value has this kind of origin in the run. */
  knows(kind: string, value: string | number): boolean;
}

/** For listing and searching, which may pass over Remit's own files. A spread would lose the context's getters. */
export function withoutOwnFiles(context: ScopeContext): ScopeContext {
  return Object.create(context, { ownFiles: { value: [] } });
}

/**
 * One kind of scope, over one value that is not a list: `all.ts` takes lists apart and handles missing values.
 * `otherwise` is the scope's `else`, for a kind that must weigh its own verdicts against it. A throw denies.
 */
export type ScopeCheck = (value: Json, context: ScopeContext, otherwise: "deny" | "needs_approval") => Miss | undefined;
