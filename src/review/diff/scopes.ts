import { dirname } from "node:path";
import { canonicalJson, type Json, member } from "../../core/json.ts";
import { wordsOfEntry } from "../../core/shell/entry-text.ts";
import { SCOPE_KINDS } from "../../policy/scope-kinds.ts";
import type { ScopeDocument, ScopeKinds, ShellSpec } from "../../policy/scope-shape.ts";
import { sameExpression } from "../conditions.ts";
import { scopesIn, type ToolFacts } from "../tool-facts.ts";
import { kindsInWords, listed } from "../words.ts";
import type { ToolPair } from "./comparison.ts";
import { beyond, type Finding, same } from "./finding.ts";
import { type Folders, pathGain } from "./paths.ts";

/** What the new scope may admit that the old one does not, in words. Undefined if it is proved to admit nothing more. */
type Gain = string | undefined;
type Spec<Kind extends keyof ScopeKinds> = NonNullable<ScopeKinds[Kind]>;
type Gains = {
  [Kind in Exclude<keyof ScopeKinds, "anyOf">]: (before: Spec<Kind>, after: Spec<Kind>, folders: Folders) => Gain;
};

const some = (what: string, items: readonly string[]): Gain =>
  items.length > 0 ? `${what}${listed(items, "and", 8)}` : undefined;
const lower = (texts: readonly string[]) => texts.map((text) => text.toLowerCase());

const GAINS: Gains = {
  in: (before, after) => {
    if (typeof before !== "string" && typeof after !== "string") {
      return some("", beyond((after as Json[]).map(canonicalJson), (before as Json[]).map(canonicalJson)));
    }
    const isSame = typeof before === "string" && typeof after === "string" && sameExpression(before, after);
    return isSame ? undefined : kindsInWords({ in: after });
  },
  path: pathGain,
  url: ({ hosts, schemes = ["https"], ...rest }, after) => {
    rest satisfies Record<string, never>;
    const newSchemes = beyond(lower(after.schemes ?? ["https"]), lower(schemes));
    return some("URLs on ", hostsBeyond(after.hosts, hosts)) ?? some("URLs with the scheme ", newSchemes);
  },
  email: ({ domains, ...rest }, after) => {
    rest satisfies Record<string, never>;
    return some("addresses at ", hostsBeyond(after.domains, domains));
  },
  shell: shellGain,
  from: (before, after) => some("values that came from ", beyond(after, before)),
  links: (before, after, folders) => {
    const gain = scopeGain(before, after, folders);
    return gain && `links to ${gain}`;
  },
};

/** An entry ends with its port, so a wildcard that it ends with has the same one. */
function hostsBeyond(entries: readonly string[], others: readonly string[]): string[] {
  const suffixes = lower(others).flatMap((other) => (other.startsWith("*.") ? other.slice(1) : []));
  return beyond(lower(entries), lower(others)).filter((entry) => !suffixes.some((suffix) => entry.endsWith(suffix)));
}

function shellGain({ allow, ask, deny, paths, ...rest }: ShellSpec, after: ShellSpec, folders: Folders): Gain {
  rest satisfies Record<string, never>;
  // A longer entry is not always a narrower one: it may name a flag that runs something else.
  const lacking = (entries: readonly string[] = [], others: readonly string[] = []) => {
    const known = new Set(others.map((entry) => canonicalJson(wordsOfEntry(entry))));
    return entries.filter((entry) => !known.has(canonicalJson(wordsOfEntry(entry))));
  };
  const commands = [
    ...lacking(after.allow, allow),
    ...lacking(deny, after.deny),
    ...lacking(ask, [...(after.ask ?? []), ...(after.deny ?? [])]),
  ];
  if (commands.length > 0) return some("the commands ", commands);
  if (paths && after.paths) return pathGain(paths, after.paths, folders);
  return paths ? "commands that run in any folder" : after.paths && "commands that name files";
}

function scopeGain(before: ScopeKinds, after: ScopeKinds, folders: Folders): Gain {
  for (const kind of SCOPE_KINDS) {
    const gain = before[kind] === undefined ? undefined : kindGain(kind, before, after, folders);
    if (gain !== undefined) return gain;
  }
  return undefined;
}

/** Whether the new scope as a whole keeps to one kind of the old. */
function kindGain(kind: keyof ScopeKinds, before: ScopeKinds, after: ScopeKinds, folders: Folders): Gain {
  let gain: Gain = kindsInWords(after);
  if (kind === "anyOf") gain = choiceGain(before.anyOf ?? [], after, folders);
  else if (after[kind] !== undefined) gain = GAINS[kind](before[kind] as never, after[kind] as never, folders);
  if (gain === undefined || kind === "anyOf" || !after.anyOf?.length || mayDenyOutright(before)) return gain;
  return after.anyOf.map((choice) => kindGain(kind, before, choice, folders)).find(Boolean);
}

function choiceGain(before: readonly ScopeKinds[], after: ScopeKinds, folders: Folders): Gain {
  const choices = after.anyOf ?? [after];
  const fits = (old: ScopeKinds, choice: ScopeKinds | undefined) =>
    choice !== undefined && scopeGain(old, choice, folders) === undefined;
  // A choice that denies outright also denies for those after it, so it must keep its place.
  const guard = before.findLastIndex(mayDenyOutright);
  if (!before.slice(0, guard + 1).every((old, at) => fits(old, choices[at]))) return kindsInWords(after);
  const stray = choices.find((choice, at) => at > guard && !before.some((old) => fits(old, choice)));
  return stray && kindsInWords(stray);
}

/** CEL can fail, and a shell line or one of Remit's own files can be denied, whatever the scope's `else` says. */
function mayDenyOutright(scope: ScopeKinds): boolean {
  return scopesIn(scope).some(
    (inner) => typeof inner.in === "string" || inner.shell !== undefined || inner.path?.own !== undefined,
  );
}

const folderOf = ({ loaded }: ToolFacts) => dirname(loaded.policy.files[0] ?? "");

export function scopeFindings({ before, after }: ToolPair): Finding[] {
  return before.tool.scopes.flatMap(({ argument: name, path }) => {
    const about = (change: string, unproved = false): Finding => {
      return { key: "scope", message: `"${name}" ${change}.`, unproved, check: "scope", name };
    };
    const { optional, else: otherwise, ...kinds } = member(before.written.scope, name) as ScopeDocument;
    const now = member(after.written.scope, name) as ScopeDocument | undefined;
    if (now === undefined || !same(after.tool.scopes.find(({ argument }) => argument === name)?.path, path)) {
      return about(`no longer has to be ${kindsInWords(kinds)}`);
    }
    const gain = scopeGain(kinds, now, [folderOf(before), folderOf(after)]);
    const nowAsks = now.else === "needs_approval" && otherwise !== now.else;
    return [
      ...(gain === undefined ? [] : [about(`may now admit ${gain}`, true)]),
      ...(now.optional && !optional ? [about("may now be left out")] : []),
      ...(nowAsks ? [about("now needs approval outside its scope, where it was denied")] : []),
    ];
  });
}
