import { canonicalJson, type Json } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { reads } from "../conditions.ts";
import { expressionsOf, type ToolFacts, toolFacts } from "../tool-facts.ts";
import { labelUse } from "./labels.ts";

/** One policy in a comparison. */
export type Side = ReturnType<typeof sideOf>;

export function sideOf(loaded: LoadedPolicy) {
  const tools = toolFacts(loaded);
  return {
    ...loaded,
    tools,

    labels: once(() => labelUse(tools.values())),
    readsRunCost: once(() =>
      [...tools.values()].some((facts) => expressionsOf(facts).some((source) => reads(source, "run", "cost"))),
    ),
  };
}

/** Two policies, and what has been worked out about the parts that their tools share. */
export class Comparison {
  readonly #known = new Map<string, unknown>();

  constructor(
    readonly before: Side,
    readonly after: Side,
  ) {}

  remember<T>(key: unknown, work: () => T): T {
    const text = canonicalJson(key as Json);
    if (!this.#known.has(text)) this.#known.set(text, work());
    return this.#known.get(text) as T;
  }
}

/** One tool in both policies. */
export interface ToolPair {
  readonly before: ToolFacts;
  readonly after: ToolFacts;
  readonly policies: Comparison;
}
