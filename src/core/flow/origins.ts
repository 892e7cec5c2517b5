import type { Json } from "../json.ts";
import type { Tool } from "../policy.ts";
import type { Run } from "../run.ts";
import type { Step } from "../step.ts";
import { echoTest } from "./echo.ts";
import { bothEnds, ledgerOf } from "./ledger.ts";
import { spellingOf, spellingsFor } from "./spelling.ts";
import { fitsTemplate, rememberTemplates, TEMPLATE } from "./template.ts";
import { rememberUserText, typedPhrase, USER, type UserMessage } from "./user-text.ts";
import { vouchedTexts } from "./voucher.ts";

export const BUILT_IN_KINDS: readonly string[] = [USER, TEMPLATE];

/** What one result may add to a kind. It leaves room for what the run knew before. */
const MOST_VALUES = 30_000;

/** Whether `value` has the origin `kind` in this run. */
export function knows(step: Step, run: Run, kind: string, value: string | number): boolean {
  const ledger = ledgerOf(step, run);
  if (ledger === undefined) return false;
  if (kind === TEMPLATE) return fitsTemplate(ledger, String(value));
  if (spellingsFor(value).some((spelling) => ledger.get(ledger.hash(kind, spelling)) !== undefined)) return true;
  return kind === USER && typedPhrase(ledger, String(value));
}

export function learnFromUser(step: Step, run: Run, message: UserMessage): void {
  const ledger = ledgerOf(step, run);
  if (ledger === undefined) return;
  if (step.policy.originKinds.has(USER)) rememberUserText(ledger, message);
  if (step.policy.originKinds.has(TEMPLATE)) rememberTemplates(ledger, message.text);
}

/** Takes the result of an allowed call that succeeded. `passed` is the call's `echoMarks`. */
export function learnFromResult(step: Step, run: Run, tool: Tool, passed: string, result: Json | undefined): void {
  const ledger = ledgerOf(step, run);
  if (ledger === undefined) return;
  const isEcho = echoTest(step.facts.secret, passed);
  for (const voucher of tool.vouchers) {
    for (const text of bothEnds([...vouchedTexts(voucher, result)], MOST_VALUES)) {
      if (!isEcho(text)) ledger.put(ledger.hash(voucher.kind, spellingOf(text)), true);
    }
  }
}
