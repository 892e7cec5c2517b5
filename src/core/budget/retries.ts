import { keyedHash } from "../crypto.ts";
import { DAY } from "../duration.ts";
import { canonicalJson, type JsonObject } from "../json.ts";
import type { Run } from "../run.ts";
import { type Address, read, remove, type Step, write } from "../step.ts";
import type { Bucket } from "./budget.ts";

const REMEMBERED_FOR = 30 * DAY;

function limitsRetries({ budget }: Bucket): boolean {
  return budget.limit.retries !== undefined;
}

/** Names an action without holding its arguments. Undefined if no budget counts retries. */
export function attemptKey(step: Step, buckets: readonly Bucket[], run: Run, tool: string, args: JsonObject) {
  return buckets.some(limitsRetries)
    ? keyedHash(step.facts.secret, canonicalJson([run.caller, tool, args]))
    : undefined;
}

function addressOf({ budget, address }: Bucket, attempt: string): Address {
  return { kind: "failure", owner: address.owner, key: `${attempt} ${budget.id}` };
}

export function isRetry(step: Step, bucket: Bucket, attempt: string | undefined): boolean {
  return attempt !== undefined && limitsRetries(bucket) && read(step, addressOf(bucket, attempt)) !== undefined;
}

/** Notes whether the action's latest try failed, which makes the next one a retry. */
export function noteAttempt(step: Step, buckets: readonly Bucket[], attempt: string | undefined, failed: boolean) {
  if (attempt === undefined) return;
  for (const bucket of buckets.filter(limitsRetries)) {
    if (failed) write(step, addressOf(bucket, attempt), 1, step.facts.now + (bucket.budget.window ?? REMEMBERED_FOR));
    else remove(step, addressOf(bucket, attempt));
  }
}
