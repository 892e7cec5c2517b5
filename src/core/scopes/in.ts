import type { Expression } from "../expression.ts";
import { canonicalJson, type Json } from "../json.ts";
import { once, oncePer } from "../once.ts";
import { quote } from "../text.ts";
import type { ScopeCheck, ScopeContext } from "./scope.ts";

export function inListScope(list: readonly Json[]): ScopeCheck {
  const members = once(() => membership(list));
  const why = once(() => `is not one of ${quote(list)}`);
  return (value) => (members()(value) ? undefined : { why: why(), detail: quote(value) });
}

/** The list comes from the request, so the log hears only where it came from. */
export function inExpressionScope(source: string, expression: Expression): ScopeCheck {
  // A list argument is checked element by element, and must not rebuild the set each time.
  const membersFor = oncePer((context: ScopeContext) => membership(expression(context) as Json[]));
  const why = `is not in ${source}`;
  return (value, context) => (membersFor(context)(value) ? undefined : { why, detail: quote(value) });
}

function membership(list: readonly Json[]): (value: Json) => boolean {
  const isComposite = (value: Json) => typeof value === "object" && value !== null;
  const scalars = new Set(list.filter((item) => !isComposite(item)));
  const composites = new Set(list.filter(isComposite).map(canonicalJson));
  return (value) => (isComposite(value) ? composites.has(canonicalJson(value)) : scalars.has(value));
}
