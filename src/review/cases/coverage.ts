import type { Trace } from "../../core/trace.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { Place } from "../../policy/problem.ts";

export interface CoveragePart {
  readonly kind: "tool" | "grant" | "scope" | "rule" | "budget";
  readonly name: string;
  readonly place: Place;
}

/**
 * Notes which parts of a policy had an effect on some case: a tool or grant by being used, and a scope, rule or budget
 * by objecting. Only then would a case fail if the part were deleted.
 */
export class Coverage {
  readonly #reached = new Set<string>();
  #tool = "";

  constructor(readonly loaded: LoadedPolicy) {}

  readonly trace: Trace = ({ check, name, verdict }) => {
    if (check === "tool") this.#tool = name;
    const isUse = check === "tool" || check === "grant";
    const hadEffect = isUse ? verdict === "allow" : verdict !== "allow";
    if (hadEffect) this.#reached.add(`${check} ${check === "scope" ? `${this.#tool}.${name}` : name}`);
  };

  parts(): (CoveragePart & { readonly reached: boolean })[] {
    const { document, policy } = this.loaded;
    const tools = [...policy.tools.values()].filter(({ decision }) => decision !== "never");
    const parts: CoveragePart[] = [
      ...tools.map(({ name }) => part("tool", name, "tools", name)),
      ...(document.grants ?? []).map((_, index) => part("grant", String(index), "grants", index)),
      ...tools.flatMap(({ name, scopes }) =>
        scopes.map(({ argument }) => part("scope", `${name}.${argument}`, "tools", name, "scope", argument)),
      ),
      ...(document.rules ?? []).map(({ id }, index) => part("rule", id, "rules", index)),
      ...(document.budgets ?? []).map(({ id }, index) => part("budget", id, "budgets", index)),
    ];
    return parts.map((found) => ({ ...found, reached: this.#reached.has(`${found.kind} ${found.name}`) }));
  }
}

function part(kind: CoveragePart["kind"], name: string, ...place: Place): CoveragePart {
  return { kind, name, place };
}
