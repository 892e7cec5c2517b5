import { canonicalJson, type Json, member, sameJson } from "../../core/json.ts";
import { SCOPE_KINDS, scopesIn } from "../../policy/scope-kinds.ts";
import type { ScopeDocument, ScopeKinds } from "../../policy/scope-shape.ts";
import { sameExpression } from "../conditions.ts";
import { kindsInWords, listedBriefly } from "../words.ts";
import type { ToolPair } from "./comparison.ts";
import { beyond, type Finding, note } from "./finding.ts";
import { type Folders, pathGain } from "./paths.ts";
import { shellGain, shellSideEffect } from "./shell.ts";

/** What the new scope may admit that the old one does not, in words. Undefined if it is proved to admit nothing more. */
type Gain = string | undefined;
type Spec<Kind extends keyof ScopeKinds> = NonNullable<ScopeKinds[Kind]>;
/** `asks` is whether the new scope's `else` does. */
type Setting = { readonly folders: Folders; readonly asks: boolean };
type Gains = {
  [Kind in Exclude<keyof ScopeKinds, "anyOf">]: (before: Spec<Kind>, after: Spec<Kind>, setting: Setting) => Gain;
};

const some = (what: string, items: readonly string[]): Gain =>
  items.length > 0 ? `${what}${listedBriefly(items)}` : undefined;
const lower = (texts: readonly string[]) => texts.map((text) => text.toLowerCase());

const GAINS: Gains = {
  in: (before, after) => {
    if (sameJson(before, after)) return undefined;
    if (typeof before !== "string" && typeof after !== "string") {
      return some("", beyond((after as Json[]).map(canonicalJson), (before as Json[]).map(canonicalJson)));
    }
    const isSame = typeof before === "string" && typeof after === "string" && sameExpression(before, after);
    return isSame ? undefined : kindsInWords({ in: after });
  },
  path: (before, after, { folders }) => pathGain(before, after, folders),
  url: ({ hosts, schemes = ["https"], ...rest }, after) => {
    rest satisfies Record<string, never>;
    const newSchemes = beyond(lower(after.schemes ?? ["https"]), lower(schemes));
    return some("URLs on ", hostsBeyond(after.hosts, hosts)) ?? some("URLs with the scheme ", newSchemes);
  },
  email: ({ domains, ...rest }, after) => {
    rest satisfies Record<string, never>;
    return some("addresses at ", hostsBeyond(after.domains, domains));
  },
  shell: (before, after, { folders, asks }) => shellGain(before, after, folders, asks),
  from: (before, after) => some("values that came from ", beyond(after, before)),
  links: (before, after, setting) => {
    const gain = scopeGain(before, after, setting);
    return gain && `links to ${gain}`;
  },
};

/** An entry ends with its port, so a wildcard that it ends with has the same one. */
function hostsBeyond(entries: readonly string[], others: readonly string[]): string[] {
  const suffixes = lower(others).flatMap((other) => (other.startsWith("*.") ? other.slice(1) : []));
  return beyond(lower(entries), lower(others)).filter((entry) => !suffixes.some((suffix) => entry.endsWith(suffix)));
}

function scopeGain(before: ScopeKinds, after: ScopeKinds, setting: Setting): Gain {
  for (const kind of SCOPE_KINDS) {
    const gain = before[kind] === undefined ? undefined : kindGain(kind, before, after, setting);
    if (gain !== undefined) return gain;
  }
  return undefined;
}

/** Whether the new scope as a whole keeps to one kind of the old. */
function kindGain(kind: keyof ScopeKinds, before: ScopeKinds, after: ScopeKinds, setting: Setting): Gain {
  let gain: Gain = kindsInWords(after);
  if (kind === "anyOf") gain = choiceGain(before.anyOf ?? [], after, setting);
  else if (after[kind] !== undefined) gain = GAINS[kind](before[kind] as never, after[kind] as never, setting);
  if (gain === undefined || kind === "anyOf" || !after.anyOf?.length) return gain;
  return after.anyOf.map((choice) => kindGain(kind, before, choice, setting)).find(Boolean);
}

/** `anyOf` holds if one choice does, and otherwise has the verdict of the strictest. */
function choiceGain(before: readonly ScopeKinds[], after: ScopeKinds, setting: Setting): Gain {
  const choices = after.anyOf ?? [after];
  const fits = (old: ScopeKinds, choice: ScopeKinds) => scopeGain(old, choice, setting) === undefined;
  const stray = choices.find((choice) => !before.some((old) => fits(old, choice)));
  if (stray) return kindsInWords(stray);
  const mayAsk = setting.asks || scopesIn(after).some(({ shell }) => shell?.ask?.length);
  if (!mayAsk || choices.length === 0) return undefined;
  // So a value may ask once the choice that denied it has gone.
  const isKept = (old: ScopeKinds) => choices.some((choice) => fits(setting.asks ? outrightDenials(old) : old, choice));
  return before.every(isKept) ? undefined : "values that were denied, with approval";
}

/** The widest scope that denies what this one denies whatever `else` says: failed CEL, commands, loops, own files. */
function outrightDenials({ in: list, shell, path, links, anyOf }: ScopeKinds): ScopeKinds {
  const denies = (scope: ScopeKinds) => Object.values(outrightDenials(scope)).some(Boolean);
  return {
    in: typeof list === "string" ? list : undefined,
    shell,
    path: path && (path.resolve !== false || path.own) ? { ...path, under: ["/"], except: [] } : undefined,
    links: links && denies(links) ? links : undefined,
    anyOf: anyOf?.some(denies) ? anyOf : undefined,
  };
}

function shellNotes(before: ScopeKinds, after: ScopeKinds, { folders, asks }: Setting): Finding[] {
  const shellsIn = (scope: ScopeKinds) => scopesIn(scope).flatMap(({ shell }) => shell ?? []);
  const earlier = shellsIn(before);
  return shellsIn(after).flatMap((shell) => {
    const effects = earlier.map((old) => shellSideEffect(old, shell, folders, asks));
    return effects[0] && effects.every(Boolean) ? note("scope", effects[0]) : [];
  });
}

export function scopeFindings({ before, after, policies }: ToolPair): Finding[] {
  return before.tool.scopes.flatMap(({ argument: name, path }) => {
    const about = (change: string, unproved = false): Finding => {
      return { key: "scope", message: `"${name}" ${change}.`, unproved, check: "scope", name };
    };
    const { optional, else: otherwise, ...kinds } = member(before.written.scope, name) as ScopeDocument;
    const now = member(after.written.scope, name) as ScopeDocument | undefined;
    if (now === undefined || !sameJson(after.tool.scopes.find(({ argument }) => argument === name)?.path, path)) {
      return about(`no longer has to be ${kindsInWords(kinds)}`);
    }
    const setting: Setting = {
      folders: [policies.before.folder, policies.after.folder],
      asks: now.else === "needs_approval",
    };
    const gain = scopeGain(kinds, now, setting);
    const nowAsks = setting.asks && otherwise !== now.else;
    return [
      ...(gain === undefined ? shellNotes(kinds, now, setting) : [about(`may now admit ${gain}`, true)]),
      ...(now.optional && !optional ? [about("may now be left out")] : []),
      ...(nowAsks ? [about("now needs approval outside its scope, where it was denied")] : []),
    ];
  });
}
