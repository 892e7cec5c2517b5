import { quote } from "../text.ts";
import type { ScopeCheck } from "./scope.ts";

export function fromScope(kinds: readonly string[]): ScopeCheck {
  const why = `has no trusted origin in this run (${kinds.join(" or ")})`;
  return (value, context) => {
    const canBeKnown = typeof value === "string" || typeof value === "number";
    return canBeKnown && kinds.some((kind) => context.knows(kind, value)) ? undefined : { why, detail: quote(value) };
  };
}
