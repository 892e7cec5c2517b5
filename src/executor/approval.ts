import type { Decision, NeedsApproval } from "../core/reply.ts";
import { needsHost } from "../core/reply.ts";
import type { CallRequest } from "../core/request.ts";
import type { Gate } from "../gate/gate.ts";
import type { ExecuteOptions } from "./execution.ts";
import { pauses } from "./pauses.ts";
import { unlessAborted } from "./time-limit.ts";

const LONGEST_PAUSE = 500;

/** Decides a call, and gets it approved in the ways that the options offer. Rejects if the signal fires meanwhile. */
export async function decideAndAsk(gate: Gate, request: CallRequest, options: ExecuteOptions): Promise<Decision> {
  const { signal, confirm, wait } = options;
  signal?.throwIfAborted();
  const decision = await gate.answer(request);
  if (decision.decision !== "needs_approval") return decision;
  if (!request.confirmed && needsHost(decision)) {
    const isConfirmed = confirm && (await unlessAborted(signal, () => confirm(structuredClone(decision)))) === true;
    return isConfirmed ? decideAndAsk(gate, { ...request, confirmed: true }, options) : decision;
  }
  return wait ? waitForSignatures(gate, request, decision, options) : decision;
}

/** Watches with `preview`, so that waiting logs and spends nothing. Gives the last decision if no answer comes. */
async function waitForSignatures(gate: Gate, request: CallRequest, first: NeedsApproval, options: ExecuteOptions) {
  const { signal, wait, onWaiting } = options;
  const until = performance.now() + (typeof wait === "number" ? wait : Infinity);
  const pause = pauses(signal, LONGEST_PAUSE, until);
  const announce = (decision: NeedsApproval) => unlessAborted(signal, () => onWaiting?.(structuredClone(decision)));
  let latest = first;
  await announce(first);
  do {
    await pause();
    const { reply } = await gate.preview(request);
    signal?.throwIfAborted();
    if (reply.decision !== "needs_approval") return gate.answer(request);
    const [before, now] = [latest.approval, reply.approval];
    // Under another id it is a new request: this one has expired, or a call just like it took the approval.
    if (before.route === "host" || now.route === "host" || now.id !== before.id) break;
    latest = reply;
    if (now.signed.length !== before.signed.length) await announce(latest);
  } while (performance.now() < until);
  return latest;
}
