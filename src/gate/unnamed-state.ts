import type { Policy } from "../core/policy.ts";
import { UserError } from "../core/user-error.ts";

/**
 * The state for a gate whose host named none. A policy that counts must have one named, since a host that opens a gate
 * for each call would count nothing in memory. `setting` writes the choice as that host would.
 */
export function unnamedState(policy: Policy, setting: (state: string) => string): "memory" {
  if (!policy.needsState) return "memory";
  throw new UserError(`This policy has budgets or flow, which count across calls. Say where to keep that:
  ${setting("remit.db")}   in a SQLite file, which outlives this process and can be shared
  ${setting("memory")}     in this gate only, if it serves the whole of each run`);
}
