import type { Facts } from "../core/state.ts";

/** The same facts, except that asking for an execution uses none up. */
export function readOnly(facts: Facts): Facts {
  return {
    now: facts.now,
    shared: facts.shared,
    get secret() {
      return facts.secret;
    },
    get: (kind, owner, key) => facts.get(kind, owner, key),
    list: (kind, owner) => facts.list(kind, owner),
    calls: (owner, run, query) => facts.calls(owner, run, query),
    nextExecution: () => 0,
  };
}
