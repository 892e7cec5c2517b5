import type { CallToolResult } from "@modelcontextprotocol/server";
import { deniedWith, NOT_RUN, outcomeIs } from "../../core/phrases.ts";
import type { Denied, NeedsApproval } from "../../core/reply.ts";
import type { Ran } from "../../executor/execution.ts";
import { dataReply } from "../../sources/reply.ts";

/** Where a client's own code finds the verdict. */
const META_KEY = "dev.remit/decision";

const OUTCOME_ADVICE = {
  verified: "",
  failed: " The change was looked for and not seen.",
  unverified: " It may or may not have taken effect, so check before you repeat it.",
};

const text = (words: string) => ({ type: "text", text: words }) as const;

export function failure(words: string): CallToolResult {
  return { content: [text(words)], isError: true };
}

/** A call that did not run. `note` says why it could not be approved just now. */
export function refusalResult(reply: Denied | NeedsApproval, note?: string): CallToolResult {
  const { decision, code, reason, rule } = reply;
  const approval = reply.decision === "needs_approval" && reply.approval.route === "store" ? reply.approval : undefined;
  const pending = approval && `Approval ${approval.id} is pending until ${approval.expires}.`;
  const words = decision === "deny" ? [deniedWith(code), reason] : [NOT_RUN, note, pending, reason];
  const _meta = { [META_KEY]: { decision, code, rule, approval: approval?.id } };
  return { ...failure(words.filter(Boolean).join(" ")), _meta };
}

/** For a tool with `returns`: nothing of the source's own reply, only the fenced value written out again. */
export function fencedResult({ ok, result, withheld }: Ran): CallToolResult {
  if (result !== undefined) return dataReply(result).result;
  const why = withheld ?? "It holds no text.";
  return failure(ok ? `The call ran, and its result is withheld. ${why}` : "The tool failed. Its error is withheld.");
}

/** Tells the model what was observed of a mutation, unless the source's own reply is all that there is to know. */
export function withOutcome(shown: CallToolResult, { decision, code, ok, outcome, observation }: Ran): CallToolResult {
  const _meta = { [META_KEY]: { decision, code, outcome } };
  if (outcome === undefined || (observation === undefined && ok !== null)) return { ...shown, _meta };
  const seen = observation && ` ${observation.tool}: ${observation.withheld ?? JSON.stringify(observation.result)}`;
  const content = [...shown.content, text(outcomeIs(outcome) + OUTCOME_ADVICE[outcome] + (seen ?? ""))];
  return { ...shown, content, _meta, ...(outcome === "failed" && { isError: true }) };
}
