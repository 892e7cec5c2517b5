import { formatDuration, parseDuration } from "../core/duration.ts";
import { messageOf } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { timeLimit, unlessAborted } from "../executor/time-limit.ts";
import { DEFAULT_TIMEOUT, type Source } from "../policy/source.ts";
import type { Connection, Opening } from "./connection.ts";

/** Each kind's libraries load here, on first use. */
export async function openSource(source: Source, opening: Opening, signal: AbortSignal): Promise<Connection> {
  switch (source.kind) {
    case "mcp":
      return (await import("./mcp/open.ts")).openMcp(source.settings, opening, signal);
    case "openapi":
      return (await import("./openapi/open.ts")).openOpenapi(source.settings, opening);
    case "graphql":
      return (await import("./graphql/open.ts")).openGraphql(source.settings, opening);
    case "sql":
      return (await import("./sql/open.ts")).openSql(source.settings, opening);
  }
}

/** A short `timeout` is meant for calls. A first start may have to download the server. */
export function discoveryLimit(source: Source): number {
  return Math.max(source.timeout, parseDuration(DEFAULT_TIMEOUT));
}

export class TimedOut extends Error {}

/** Gives up on `work` when the time has run out or `cancel` fires, whether or not it heeds its signal. */
export async function withinTime<T>(
  limit: number,
  cancel: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  cancel?.throwIfAborted();
  const late = () => new TimedOut(`it gave no answer within ${formatDuration(limit)}`);
  const { signal, release } = timeLimit(limit, cancel, late);
  return unlessAborted(signal, () => work(signal)).finally(release);
}

/** Why a source failed, as a clause. `fetch` keeps the telling part in the cause. */
export function describeFailure(error: unknown): string {
  let deepest = error;
  while (deepest instanceof Error && !(deepest instanceof UserError) && deepest.cause instanceof Error) {
    deepest = deepest.cause;
  }
  return (messageOf(deepest) || String((deepest as { code?: unknown }).code)).replace(/\.$/, "");
}
