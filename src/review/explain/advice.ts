import { callerValue, reaches } from "../../core/access.ts";
import type { Caller } from "../../core/request.ts";
import { suggest } from "../../core/suggest.ts";
import type { TraceEntry } from "../../core/trace.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { scopesIn } from "../../policy/scope-kinds.ts";
import type { ScopeKinds } from "../../policy/scope-shape.ts";
import { isGiven, reachesSomeone } from "../audience.ts";
import type { ToolFacts } from "../tool-facts.ts";
import { audienceInWords, budgetInWords, kindsInWords, listed } from "../words.ts";

/** What a request is about. */
interface Subject {
  readonly loaded: LoadedPolicy;
  readonly caller: Caller;
  /** Undefined if the policy names no such tool. */
  readonly facts: ToolFacts | undefined;
}

type Step = Pick<TraceEntry, "check" | "name" | "objection">;

const SHOWN = 8;

export function subjectOf(
  loaded: LoadedPolicy,
  tools: ReadonlyMap<string, ToolFacts>,
  tool: string | undefined,
  caller: Caller,
): Subject {
  return { loaded, caller, facts: tool === undefined ? undefined : tools.get(tool) };
}

/** What the policy demands at one check. */
export function termsOf({ check, name }: Step, { loaded, facts }: Subject): string | undefined {
  const { tool, written, rules } = facts ?? {};
  switch (check) {
    case "grant": {
      const grant = tool?.grants.find(({ index }) => String(index) === name);
      return grant && `to ${audienceInWords(grant, SHOWN)}`;
    }
    case "pin":
      return `set from ${written?.pins?.[name]}`;
    case "scope":
      return `must be ${kindsInWords(written?.scope?.[name] ?? {})}`;
    case "rule": {
      const rule = rules?.find(({ id }) => id === name);
      return rule && `${rule.decision === "deny" ? "denies" : "asks"} when ${rule.when}`;
    }
    case "cost":
      return `costs ${written?.cost}`;
    case "budget": {
      const budget = (tool?.budgets ?? loaded.policy.generalBudgets).find(({ id }) => id === name);
      return budget && budgetInWords(budget);
    }
    default:
      return undefined;
  }
}

function scopeRemedy(name: string, scope: ScopeKinds): string {
  const isVouched = scopesIn(scope).some(({ from }) => from?.some((kind) => kind !== "user" && kind !== "template"));
  const echo = isVouched ? " A result never vouches for a value that the model passed to that same call." : "";
  return `Make "${name}" ${kindsInWords(scope)}, or widen that scope.${echo}`;
}

/** What would have to change for a check that objected to pass. */
export function remedyFor({ check, name, objection }: Step, subject: Subject): string | undefined {
  const when = subject.facts?.rules.find(({ id }) => id === name)?.when;
  const hasFailed = objection !== undefined && "code" in objection && objection.code === "rule_error";
  const remedies: Record<TraceEntry["check"], () => string | undefined> = {
    run: () => "Use a new run, and end those that are finished.",
    tool: () => accessRemedy(name, subject),
    grant: () => undefined,
    pin: () => `Leave "${name}" out of the arguments.`,
    schema: () => "Send arguments that fit the tool's schema, which `remit tools --json` prints.",
    scope: () => scopeRemedy(name, subject.facts?.written.scope?.[name] ?? {}),
    rule: () =>
      hasFailed
        ? `Send all that rule "${name}" reads, with the types it expects, or guard the condition with has().`
        : `Make the condition of rule "${name}" false${when ? `: ${when}` : ""}.`,
    class: () => `To run unasked, the tool needs a class whose decision is "allow".`,
    cost: () => "Send arguments for which the cost is a number, 0 or more.",
    budget: () => `Ask for less, wait until budget "${name}" frees up if it has a window, or raise its limit.`,
    approval: () =>
      name === "waiting"
        ? "Have it approved, and send the same call again."
        : "Ask again without a token, or once the rejection has expired.",
  };
  return remedies[check]();
}

function accessRemedy(name: string, { loaded, caller, facts }: Subject): string {
  if (facts === undefined) {
    return `${suggest(name, loaded.policy.tools.keys()) ?? ""} A new tool needs an entry in "tools" and a grant.`.trim();
  }
  const { decision, grants, needs } = facts.tool;
  if (decision === "never") return "The tool would need another class, and a grant.";
  if (!isGiven(facts.tool)) return "The tool is granted to nobody. Add it to a grant.";
  const audiences = [...new Set(grants.filter(reachesSomeone).map((grant) => `(${audienceInWords(grant, SHOWN)})`))];
  const missing = needs
    .filter((field) => callerValue(caller, field) === undefined)
    .map((field) => `caller.${field.join(".")}`);
  const wanted: string[] = [];
  if (!grants.some((grant) => reaches(grant, caller))) {
    wanted.push(`a grant: it is given to ${listed(audiences, "or", SHOWN)}`);
  }
  if (missing.length > 0) wanted.push(listed([...new Set(missing)]));
  return wanted.length > 0
    ? `The caller needs ${wanted.join("; and ")}.`
    : "Its source must offer it as the lock has it. Run `remit sync`.";
}
