import type { Json } from "../json.ts";
import { messageOf, shorten, visible } from "../text.ts";
import type { Miss, ScopeCheck, ScopeContext } from "./scope.ts";

type Otherwise = "deny" | "needs_approval";

export function denies(miss: Miss, otherwise: Otherwise): boolean {
  return (miss.verdict ?? otherwise) === "deny";
}

/** A check that fails has not held, and denies unless another alternative holds. */
export function missOf(check: ScopeCheck, value: Json, context: ScopeContext, otherwise: Otherwise): Miss | undefined {
  try {
    return check(value, context, otherwise);
  } catch (error) {
    return { why: "could not be checked", detail: visible(shorten(messageOf(error), 200)), verdict: "deny" };
  }
}

/** Holds if every check does, and gives the strictest miss. */
export function allOf(checks: readonly ScopeCheck[]): ScopeCheck {
  const [only] = checks;
  if (only === undefined) return () => ({ why: "has an empty scope" });
  if (checks.length === 1) return only;
  return (value, context, otherwise) => {
    const misses = checks.flatMap((check) => check(value, context, otherwise) ?? []);
    return misses.find((miss) => denies(miss, otherwise)) ?? misses[0];
  };
}

/** Holds if one check does. If none does, the strictest miss stands. */
export function anyOf(checks: readonly ScopeCheck[]): ScopeCheck {
  return (value, context, otherwise) => {
    const misses: Miss[] = [];
    for (const check of checks) {
      const miss = missOf(check, value, context, otherwise);
      if (miss === undefined) return undefined;
      misses.push(miss);
    }
    const strictest = misses.find((miss) => denies(miss, otherwise)) ?? misses[0];
    return { ...strictest, why: [...new Set(misses.map((miss) => miss.why))].join(", and ") || "has an empty scope" };
  };
}
