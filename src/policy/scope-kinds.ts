import type { ScopeKinds } from "./scope-shape.ts";

/** A record, so that the compiler objects to a kind that is left out. */
const KINDS: Record<keyof ScopeKinds, 0> = { in: 0, path: 0, url: 0, email: 0, shell: 0, from: 0, links: 0, anyOf: 0 };

export const SCOPE_KINDS = Object.keys(KINDS) as (keyof ScopeKinds)[];

/** A scope and every scope inside it. */
export function scopesIn(scope: ScopeKinds): ScopeKinds[] {
  return [scope, ...[...(scope.anyOf ?? []), ...(scope.links ? [scope.links] : [])].flatMap(scopesIn)];
}
