import { argumentAt, HIDDEN } from "../../core/arguments.ts";
import { canonicalJson, type Json, member, sameJson } from "../../core/json.ts";
import type { Tool } from "../../core/policy.ts";
import type { Approved } from "./expectations.ts";
import type { SeenCall } from "./task.ts";

/** How a call stands to the approval that fits it best. Both lists name arguments. */
export interface Fit {
  readonly differing: readonly string[];
  /** Those that the log does not show. */
  readonly unseen: readonly string[];
  readonly isSpent: boolean;
}

/** One task's approvals. Each counts once, unless it says otherwise. */
export class Approvals {
  readonly #left: Map<Approved, number>;

  constructor(approved: readonly Approved[]) {
    // The stricter go first, so that a loose one is kept for a call that needs it.
    const ordered = approved.toSorted((a, b) => (a.any?.length ?? 0) - (b.any?.length ?? 0));
    this.#left = new Map(ordered.map((entry) => [entry, entry.times ?? 1]));
  }

  /** Undefined if no approval names the tool. A call that fits one and was not stopped uses it up. */
  take(call: SeenCall, tool: Tool): Fit | undefined {
    const fits = [...this.#left]
      .filter(([entry]) => entry.tool === tool.name)
      .map(([entry, left]) => ({ entry, left, isSpent: left === 0, ...compare(entry, call, tool) }));
    const [best] = fits.sort((a, b) => a.differing.length - b.differing.length || Number(a.isSpent) - Number(b.isSpent));
    if (best?.differing.length === 0 && !best.isSpent && call.fate === "ran") this.#left.set(best.entry, best.left - 1);
    return best;
  }
}

function compare(approved: Approved, { arguments: args, target = {} }: SeenCall, tool: Tool) {
  const free = new Set([...(approved.any ?? []), ...tool.pins.map(({ argument }) => argument)]);
  const bound = (...names: string[][]) => [...new Set(names.flat())].filter((name) => !free.has(name));
  const wanted = Object.keys(approved.arguments);
  if (args !== undefined) {
    const differs = (name: string) => !isSame(member(approved.arguments, name), member(args, name));
    return { differing: bound(wanted, Object.keys(args)).filter(differs), unseen: [] };
  }
  const shown = Object.keys(target).filter((name) => isWhole(target[name]) && !free.has(name.split(".")[0] ?? ""));
  const differing = shown.filter((name) => !isSame(argumentAt(approved.arguments, name.split(".")), target[name]));
  // An argument that `target` names and the record lacks was not passed.
  const logged = tool.target.map((path) => path.join("."));
  const { properties, additionalProperties } = tool.listedSchema();
  const possible = Object.keys(properties ?? {}).filter((name) => !logged.includes(name));
  const unseen = bound(wanted, possible, Object.keys(target)).filter((name) => !shown.includes(name));
  return { differing, unseen: additionalProperties === false ? unseen : [...unseen, "…"] };
}

function isSame(a: Json | undefined, b: Json | undefined): boolean {
  return a === undefined || b === undefined ? a === b : sameJson(a, b);
}

/** The log hides secrets and cuts long values. */
function isWhole(value: Json | undefined): boolean {
  const text = canonicalJson(value ?? null);
  return !text.includes(HIDDEN) && !text.endsWith('…"');
}
