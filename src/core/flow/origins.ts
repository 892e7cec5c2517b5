import { isList, type Json } from "../json.ts";
import type { Tool } from "../policy.ts";
import { type ResultPath, valuesAt } from "../result/path.ts";
import type { Run } from "../run.ts";
import type { Step } from "../step.ts";
import { echoTest } from "./echo.ts";
import { findLinks } from "./find-links.ts";
import { bothEnds, ledgerOf, MOST_AT_ONCE } from "./ledger.ts";
import { spellingOf, spellingsFor } from "./spelling.ts";
import { fitsTemplate, rememberTemplates, TEMPLATE } from "./template.ts";
import { rememberUserText, typedPhrase, USER } from "./user-text.ts";

export const BUILT_IN_KINDS: readonly string[] = [USER, TEMPLATE];

/** Part of a tool's result that gives an origin. */
export interface Voucher {
  readonly kind: string;
  readonly paths: readonly ResultPath[];
  /** `vouches` takes the values at the paths; `mentions` takes the links in the text there. */
  readonly takes: "values" | "links";
}

/** Whether `value` has the origin `kind` in this run. */
export function knows(step: Step, run: Run, kind: string, value: string | number): boolean {
  const ledger = ledgerOf(step, run);
  if (ledger === undefined) return false;
  if (kind === TEMPLATE) return fitsTemplate(ledger, String(value));
  if (spellingsFor(value).some((spelling) => ledger.get(ledger.hash(kind, spelling)) !== undefined)) return true;
  return kind === USER && typedPhrase(ledger, String(value));
}

export function learnFromUser(step: Step, run: Run, text: string): void {
  const ledger = ledgerOf(step, run);
  if (ledger === undefined) return;
  if (step.policy.originKinds.has(USER)) rememberUserText(ledger, text);
  if (step.policy.originKinds.has(TEMPLATE)) rememberTemplates(ledger, text);
}

/** Takes the result of an allowed call that succeeded. `passed` is the call's `echoMarks`. */
export function learnFromResult(step: Step, run: Run, tool: Tool, passed: string, result: Json | undefined): void {
  const ledger = ledgerOf(step, run);
  if (ledger === undefined) return;
  const isEcho = echoTest(step.facts.secret, passed);
  for (const { kind, paths, takes } of tool.vouchers) {
    const values = paths.flatMap((path) => valuesAt(result, path)).flatMap(textsOf);
    const texts = new Set(takes === "links" ? values.flatMap((text) => [...findLinks(text)]) : values);
    for (const text of bothEnds([...texts], MOST_AT_ONCE)) {
      if (!isEcho(text)) ledger.put(ledger.hash(kind, spellingOf(text)), true);
    }
  }
}

/** A path that ends at a list names its elements. It never reaches into an object, whose fields have no name here. */
function textsOf(value: Json): string[] {
  if (isList(value)) return value.flatMap(textsOf);
  return typeof value === "number" || (typeof value === "string" && value !== "") ? [String(value)] : [];
}
