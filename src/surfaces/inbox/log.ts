import { type AuditRecord, parseRecord } from "../../audit/record.ts";
import type { Batches, LogLine, LogSource, Search } from "../../audit/source.ts";
import type { Action } from "../../core/approval/action.ts";
import { servesTenant } from "../../core/approval/approvers.ts";
import type { Approver } from "../../core/policy.ts";
import { callerKey } from "../../core/request.ts";
import type { LogEntry, LogSlice } from "./protocol.ts";

/** The log has no index, so one request looks at no more than this many records, and the page asks again. */
const STRETCH = 50_000;

interface Look {
  readonly log: LogSource;
  readonly approver: Approver;
  readonly before: number | undefined;
}

/** The records about pending actions, and about how mutations turned out. */
export function historySlice(look: Look): Promise<LogSlice> {
  const search = { containingAny: ['"approval":"', '"outcome":"'] };
  return slice(look, search, ({ approval, outcome }) => approval !== undefined || outcome !== undefined);
}

/** A run belongs to its caller, so another caller's run of the same name is left out. */
export function runSlice(look: Look, { run, caller }: Action): Promise<LogSlice> {
  const containing = [run, caller.id, caller.tenant].filter(Boolean).map((name) => JSON.stringify(name));
  return slice(
    look,
    { containing },
    (entry) => entry.run === run && callerKey(entry.caller ?? {}) === callerKey(caller),
  );
}

async function slice(look: Look, search: Search, isWanted: (entry: LogEntry) => boolean): Promise<LogSlice> {
  const { log, approver, before } = look;
  const [newest] = await firstOf(log.newestFirst({}, before));
  if (newest === undefined) return { entries: [] };
  const from = Math.max(0, newest.position - STRETCH);
  const lines = await firstOf(log.newestFirst({ ...search, from }, newest.position + 1));
  const records = lines.flatMap(({ text }) => parseRecord(text) ?? []);
  const shown = records.filter((record) => isWanted(record) && servesTenant(approver, record.caller ?? {}));
  return { entries: shown.map(entryOf), next: (lines.at(-1)?.position ?? from) || undefined };
}

async function firstOf(batches: Batches): Promise<readonly LogLine[]> {
  for await (const lines of batches) return lines;
  return [];
}

function entryOf({ v, chain, seq, prev, hash, policy, ...entry }: AuditRecord): LogEntry {
  return entry;
}
