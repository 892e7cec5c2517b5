// The parts of a policy in plain words. Names are left raw here: each output makes them inert in its own way.

import { describeRequirement } from "../core/approval/approvers.ts";
import { formatDuration } from "../core/duration.ts";
import type { Budget, Grant, GrantCondition, Requirement } from "../core/policy.ts";
import { counted } from "../core/text.ts";
import { SCOPE_KINDS } from "../policy/scope-kinds.ts";
import type { PathSpec, ScopeDocument, ScopeKinds } from "../policy/scope-shape.ts";

/** `a, b or c`. Past `most` items it says how many more there are. */
export function listed(items: readonly string[], joiner: "and" | "or" = "and", most = Infinity): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? (shown[0] ?? "nothing") : `${shown.slice(0, -1).join(", ")} ${joiner} ${shown.at(-1)}`;
}

/** `listed`, for a line of a report. */
export function listedBriefly(items: readonly string[]): string {
  return listed(items, "and", 8);
}

const FIELD_NOUNS: Record<GrantCondition["field"], string> = {
  id: "id",
  roles: "role",
  tenant: "tenant",
  surface: "surface",
  agent: "agent",
  task: "task",
};

/** One text for one selector, whatever the order in which it was written. */
export function audienceInWords({ conditions }: Grant, most = Infinity): string {
  const parts = Object.entries(FIELD_NOUNS).flatMap(([name, noun]) => {
    const values = conditions.find(({ field }) => field === name)?.values;
    return values === undefined ? [] : `${noun} ${values.size > 0 ? listed([...values].sort(), "or", most) : "(none)"}`;
  });
  return parts.join(", with ") || "anyone";
}

export function approvalInWords(requirement: Requirement | undefined): string {
  if (requirement === undefined) return "nobody, since the policy names no approver";
  if (requirement.by === "host") return "the user, at the host's own prompt";
  const others = requirement.excludeCaller ? ", never the caller" : "";
  return `${describeRequirement(requirement)}${others}, within ${formatDuration(requirement.ttl)}`;
}

export function budgetInWords({ per, window, limit }: Budget): string {
  const measures: Record<keyof Budget["limit"], (amount: number) => string> = {
    calls: (amount) => counted(amount, "call"),
    cost: (amount) => `a cost of ${amount}`,
    turns: (amount) => counted(amount, "turn"),
    retries: (amount) => `${amount} ${amount === 1 ? "retry" : "retries"}`,
    time: (amount) => `${formatDuration(amount)} of run time`,
  };
  const limits = Object.entries(measures).flatMap(([measure, say]) => {
    const amount = limit[measure as keyof typeof limit];
    return amount === undefined ? [] : say(amount);
  });
  const whose = per === "all" ? "for all callers together" : `per ${per}`;
  return `at most ${listed(limits)} ${whose}${window === undefined ? "" : ` in any ${formatDuration(window)}`}`;
}

function pathInWords({ under, except = [], spare = [], resolve, own }: PathSpec): string {
  const exceptions = except.length > 0 ? `, except ${listed(except)}` : "";
  const notes = [
    spare.length > 0 && ` (sparing ${listed(spare)})`,
    resolve === false && " (links are not followed)",
    own && " (never Remit's own files)",
  ];
  return `under ${listed(under, "or")}${exceptions}${notes.filter(Boolean).join("")}`;
}

const KINDS: { [Kind in keyof ScopeKinds]-?: (spec: NonNullable<ScopeKinds[Kind]>) => string } = {
  in: (spec) => {
    if (typeof spec === "string") return `one of ${spec}`;
    return listed(
      spec.map((value) => JSON.stringify(value)),
      "or",
    );
  },
  path: (spec) => `a path ${pathInWords(spec)}`,
  url: ({ hosts, schemes = ["https"] }) => `a URL (${listed(schemes, "or")}) on ${listed(hosts, "or")}`,
  email: ({ domains }) => `an address at ${listed(domains, "or")}`,
  shell: ({ allow = [], ask = [], deny = [], paths }) =>
    [
      `a shell line that runs only ${listed(allow, "or")}`,
      paths ? `on files ${pathInWords(paths)}` : "naming no file",
      ...(ask.length > 0 ? [`with approval for ${listed(ask)}`] : []),
      ...(deny.length > 0 ? [`and never ${listed(deny, "or")}`] : []),
    ].join("; "),
  from: (kinds) => `a value that came from ${listed(kinds, "or")} in this run`,
  links: (inner) => `text in which each link is ${kindsInWords(inner)}`,
  anyOf: (choices) => `either ${choices.map((choice) => `(${kindsInWords(choice)})`).join(" or ")}`,
};

/** What a value must be, such as `a path under /srv`. */
export function kindsInWords(scope: ScopeKinds): string {
  return SCOPE_KINDS.flatMap((kind) => (scope[kind] === undefined ? [] : KINDS[kind](scope[kind] as never))).join(
    ", and ",
  );
}

export function scopeInWords(argument: string, scope: ScopeDocument): string {
  const otherwise = scope.else === "needs_approval" ? "; anything else needs approval" : "";
  return `${argument}${scope.optional ? ", if given," : ""} must be ${kindsInWords(scope)}${otherwise}`;
}
