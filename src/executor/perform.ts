import { formatDuration } from "../core/duration.ts";
import type { Json } from "../core/json.ts";
import type { Allowed } from "../core/reply.ts";
import type { CallRequest } from "../core/request.ts";
import type { ExecuteOptions, Job, Runner, Shown } from "./execution.ts";
import { timeLimit, unlessAborted } from "./time-limit.ts";

/** `JSON.stringify` would write each of these as `{}`, and so lose the result without a word. */
const OPAQUE = ["Map", "Set", "Response"];

/** Runs an allowed call within its time. The result is plain JSON, and is not fenced yet. */
export async function perform(
  runner: Runner,
  { tool, caller, run }: CallRequest,
  { arguments: args, execution, permit }: Allowed,
  { signal, timeout = Infinity, onError }: ExecuteOptions,
): Promise<Shown> {
  if (signal?.aborted) return { ok: false, withheld: "The call was aborted before it started." };
  const lateness = () => `The tool did not answer within ${formatDuration(timeout)}.`;
  const limit = timeLimit(timeout, signal, () => new DOMException(lateness(), "TimeoutError"));
  const own = structuredClone({ args, caller });
  const job: Job = { tool, arguments: own.args, caller: own.caller, run, execution, permit, signal: limit.signal };
  try {
    const { ok, result } = await unlessAborted(limit.signal, () => runner.run(job));
    return { ok, ...asJson(result) };
  } catch (error) {
    if (signal?.aborted) return { ok: null, withheld: "The call was aborted while it ran. It may have taken effect." };
    tell(onError, error, job).catch(() => {});
    if (limit.signal.aborted) return { ok: false, withheld: `${lateness()} It may still take effect.` };
    return { ok: false, ...asJson(error instanceof Error ? error.message : error) };
  } finally {
    limit.release();
  }
}

/** The failure must be recorded, whether the listener throws, rejects or never ends. */
async function tell(onError: ExecuteOptions["onError"], error: unknown, job: Job): Promise<void> {
  return onError?.(error, job);
}

/** A copy of what a model would be sent, so that `returns` sees the same fields and the tool cannot change them later. */
function asJson(value: unknown): { result?: Json } | { withheld: string } {
  if (typeof value === "string") return { result: value };
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (OPAQUE.includes(kind)) return { withheld: `The result is a ${kind}, which cannot be written as JSON.` };
  try {
    // Database drivers give big integers, which `JSON.stringify` alone refuses.
    const text = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item));
    return text === undefined ? {} : { result: JSON.parse(text) };
  } catch {
    return { withheld: "The result cannot be written as JSON." };
  }
}
