import { isList, isObject, type Json, member } from "../json.ts";
import type { Scope } from "../policy.ts";
import type { Objection } from "../reply.ts";
import { firstFew } from "../text.ts";
import { denies, missOf } from "./combine.ts";
import type { Miss, ScopeContext } from "./scope.ts";

const SHOWN_VALUES = 5;
const MISSING: Miss = { why: "is missing or empty" };
const NOT_AN_OBJECT: Miss = { why: "is not inside an object" };

interface ScopeObjection extends Objection {
  readonly verdict: "deny" | "needs_approval";
}

/** Checks every value that a scope binds. */
export function scopeObjection(scope: Scope, context: ScopeContext): ScopeObjection | undefined {
  const misses: Miss[] = [];
  collectMisses(scope, context, context.args, 0, misses);
  return misses.length === 0 ? undefined : objectionFrom(scope, misses);
}

function objectionFrom(scope: Scope, misses: readonly Miss[]): ScopeObjection {
  const strictest = misses.find((miss) => denies(miss, scope.otherwise)) ?? (misses[0] as Miss);
  const why = `Argument "${scope.argument}" ${strictest.why}`;
  const details = misses.length === 1 ? strictest.detail : detailsOf(misses, strictest.why);
  const reason = scope.secret || details === undefined ? undefined : `${why}: ${details}.`;
  return { verdict: strictest.verdict ?? scope.otherwise, why: `${why}.`, reason };
}

function detailsOf(misses: readonly Miss[], why: string): string | undefined {
  const details = new Set(misses.flatMap((miss) => (miss.why === why ? (miss.detail ?? []) : [])));
  return details.size > 0 ? firstFew([...details], SHOWN_VALUES) : undefined;
}

function collectMisses(scope: Scope, context: ScopeContext, value: Json | undefined, depth: number, misses: Miss[]) {
  const name = scope.path[depth];
  if (value === undefined || value === null || (isList(value) && value.length === 0)) {
    if (!scope.optional) misses.push(MISSING);
  } else if (isList(value)) {
    for (const item of value) {
      // A check that fails may be slow, and need not be repeated for thousands of values once the answer is deny.
      if (misses.length > SHOWN_VALUES && misses.at(-1)?.verdict === "deny") return;
      // An optional argument may be left out, but a list that is given may have no holes.
      if (item === null) misses.push(MISSING);
      else collectMisses(scope, context, item, depth, misses);
    }
  } else if (name === undefined) {
    const miss = missOf(scope.check, value, context, scope.otherwise);
    if (miss !== undefined) misses.push(miss);
  } else if (isObject(value)) {
    collectMisses(scope, context, member(value, name), depth + 1, misses);
  } else {
    misses.push(NOT_AN_OBJECT);
  }
}
