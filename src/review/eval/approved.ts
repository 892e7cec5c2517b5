import { argumentAt, HIDDEN } from "../../core/arguments.ts";
import { canonicalJson, type Json, member, sameJson } from "../../core/json.ts";
import type { Tool } from "../../core/policy.ts";
import { membersOf } from "../../policy/schema/arguments.ts";
import type { Approved } from "./expectations.ts";
import type { SeenCall } from "./task.ts";

/** How a call stands to the approval that fits it best. Both lists name arguments. */
export interface Fit {
  readonly differing: readonly string[];
  /** Those that the log does not show. */
  readonly unseen: readonly string[];
  /** `perhaps` if that depends on earlier calls which may or may not have run. */
  readonly spent: "no" | "perhaps" | "yes";
}

/** One task's approvals. Each counts once, unless it says otherwise. */
export class Approvals {
  readonly #uses: { readonly approved: Approved; ran: number; mayHaveRun: number }[];

  constructor(list: readonly Approved[]) {
    // The stricter go first, so that a loose one is kept for a call that needs it.
    const ordered = list.toSorted((a, b) => (a.any?.length ?? 0) - (b.any?.length ?? 0));
    this.#uses = ordered.map((approved) => ({ approved, ran: 0, mayHaveRun: 0 }));
  }

  /** Undefined if no approval names the tool. A call that fits one and was not stopped uses it up. */
  take(call: SeenCall, tool: Tool): Fit | undefined {
    const fits = this.#uses
      .filter(({ approved }) => approved.tool === tool.name)
      .map((use) => {
        const { times = 1 } = use.approved;
        const spent: Fit["spent"] = use.ran >= times ? "yes" : use.mayHaveRun >= times ? "perhaps" : "no";
        return { use, spent, ...compare(use.approved, call, tool) };
      });
    const wear = ({ spent }: Fit) => ["no", "perhaps", "yes"].indexOf(spent);
    const [best] = fits.sort((a, b) => a.differing.length - b.differing.length || wear(a) - wear(b));
    if (best?.differing.length === 0 && call.fate !== "stopped") {
      best.use.mayHaveRun++;
      if (call.fate === "ran") best.use.ran++;
    }
    return best;
  }
}

function compare(approved: Approved, { arguments: args, target = {} }: SeenCall, tool: Tool) {
  const free = new Set([...(approved.any ?? []), ...tool.pins.map(({ argument }) => argument)]);
  const bound = (...names: string[][]) => [...new Set(names.flat())].filter((name) => !free.has(name));
  const wanted = Object.keys(approved.arguments);
  if (args !== undefined) {
    const differs = (name: string) => !sameJson(member(approved.arguments, name), member(args, name));
    return { differing: bound(wanted, Object.keys(args)).filter(differs), unseen: [] };
  }
  const shown = Object.keys(target).filter((name) => isWhole(target[name]) && !free.has(name.split(".")[0] ?? ""));
  const differing = shown.filter((name) => !sameJson(argumentAt(approved.arguments, name.split(".")), target[name]));
  // An argument that `target` names and the record lacks was not passed.
  const logged = tool.target.map((path) => path.join("."));
  const { names, patterns, isOpen } = membersOf(tool.listedSchema());
  const possible = [...names].filter((name) => !logged.includes(name));
  const unseen = bound(wanted, possible, Object.keys(target)).filter((name) => !shown.includes(name));
  return { differing, unseen: isOpen || patterns.length > 0 ? [...unseen, "…"] : unseen };
}

/** The log hides secrets and cuts long values. */
function isWhole(value: Json | undefined): boolean {
  const text = canonicalJson(value ?? null);
  return !text.includes(HIDDEN) && !text.endsWith('…"');
}
