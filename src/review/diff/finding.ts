import { member, sameJson } from "../../core/json.ts";
import type { Caller } from "../../core/request.ts";
import type { TraceEntry } from "../../core/trace.ts";

/** One way in which a policy may admit more than the one that it is compared with. */
export interface Finding {
  /** The key of the policy that it is about. */
  readonly key: string;
  /** Names no tool, so that one change to many tools is told once. */
  readonly message: string;
  /** The change was not proved narrower, which does not make it wider. */
  readonly unproved?: boolean;
  /** A side effect of tightening, which fails only a strict comparison. */
  readonly isNote?: boolean;
  /** The check of the old policy that an example must fail. */
  readonly check?: TraceEntry["check"] | undefined;
  /** The argument, rule or budget of that check. */
  readonly name?: string | undefined;
  /** A caller who gains. */
  readonly caller?: Caller | undefined;
}

export function note(key: string, message: string): Finding {
  return { key, message, unproved: true, isNote: true };
}

/** A comparison for each key of a part of the policy. A new key does not compile until it has one. */
export type Comparisons<Part, Pair> = Record<keyof Part, (pair: Pair) => Finding[]>;

/** For a key that bears on nothing that is allowed, or whose effect is compared under another key. */
export const nothing = (): Finding[] => [];

export function compareKeys<Part extends object, Pair>(
  comparisons: Comparisons<Part, Pair>,
  [before, after]: readonly [Part, Part],
  pair: Pair,
): Finding[] {
  const findings: Finding[] = [];
  for (const key in comparisons) for (const finding of comparisons[key](pair)) findings.push(finding);
  for (const part of [before, after]) {
    for (const key in part) {
      if (Object.hasOwn(comparisons, key) || sameJson(member(before, key), member(after, key))) continue;
      findings.push({ key, message: `"${key}" has changed.`, unproved: true });
    }
  }
  return findings;
}

/** The items of `list` that `others` lacks. */
export function beyond<Item>(list: readonly Item[] = [], others: readonly Item[] = []): Item[] {
  if (list.length === 0) return [];
  const known = new Set(others);
  return list.filter((item) => !known.has(item));
}

/** The paths that are neither one of `others` nor inside one. */
export function pathsBeyond<Path extends readonly unknown[]>(paths: readonly Path[], others: readonly Path[]): Path[] {
  return paths.filter((path) => !others.some((other) => other.every((part, depth) => part === path[depth])));
}
