import type { Code, Verdict } from "../core/verdict.ts";
import { type AuditRecord, isTorn, parseRecord } from "./record.ts";
import type { Batches, LogLine, LogSource, Search } from "./source.ts";

/** A record must match all that is given. */
export interface AuditFilter {
  readonly run?: string | undefined;
  /** The caller's `id`. */
  readonly caller?: string | undefined;
  readonly tenant?: string | undefined;
  readonly tool?: string | undefined;
  readonly decision?: Verdict | undefined;
  readonly code?: Code | undefined;
  /** The call, its result, and the result of the check that verified it. */
  readonly execution?: string | undefined;
  /** The id of a pending action. */
  readonly approval?: string | undefined;
  /** Milliseconds since the epoch. Both ends count. */
  readonly since?: number | undefined;
  readonly until?: number | undefined;
  /** Any further test. */
  readonly where?: ((record: AuditRecord) => boolean) | undefined;
}

interface FoundRecord {
  readonly record: AuditRecord;
  /** The record as it is stored. */
  readonly text: string;
  /** For `before` and `from`. */
  readonly position: number;
}

interface ReadOptions {
  /** Start at this position. */
  readonly from?: number | undefined;
  /** Go on with records as they arrive. */
  readonly follow?: boolean | undefined;
}

/** Finds records in a log. It does not check the chain: `verifyLog` does. */
export class AuditReader {
  /** How many lines were passed over because they are not records. */
  unreadable = 0;

  constructor(private readonly source: LogSource) {}

  /** Oldest first. */
  async *records(filter: AuditFilter = {}, options: ReadOptions = {}): AsyncIterable<AuditRecord> {
    for await (const batch of this.batches(filter, options)) for (const { record } of batch) yield record;
  }

  batches(filter: AuditFilter = {}, { from, follow }: ReadOptions = {}): AsyncIterable<FoundRecord[]> {
    const search = { ...searchFor(filter), from };
    return this.#matching(follow ? this.source.follow(search) : this.source.oldestFirst(search), filter);
  }

  async newest(filter: AuditFilter): Promise<AuditRecord | undefined> {
    for await (const [found] of this.#matching(this.source.newestFirst(searchFor(filter), undefined), filter)) {
      if (found) return found.record;
    }
    return undefined;
  }

  /** The position from which the newest `count` records can be read in order, if there are that many. */
  async startOfNewest(filter: AuditFilter, count: number): Promise<number | undefined> {
    let left = count;
    for await (const batch of this.#matching(this.source.newestFirst(searchFor(filter), undefined), filter)) {
      if (batch.length >= left) return batch[left - 1]?.position;
      left -= batch.length;
    }
    return undefined;
  }

  close(): Promise<void> {
    return this.source.close();
  }

  async *#matching(batches: Batches, filter: AuditFilter): AsyncIterable<FoundRecord[]> {
    for await (const lines of batches) yield lines.flatMap((line) => this.#found(line, filter) ?? []);
  }

  #found({ text, position, ended }: LogLine, filter: AuditFilter): FoundRecord | undefined {
    const record = parseRecord(text);
    if (!record && !(ended === false && isTorn(text))) this.unreadable++;
    return record && matches(record, filter) ? { record, text, position } : undefined;
  }
}

function searchFor({ run, caller, tenant, tool, decision, code, execution, approval, since }: AuditFilter): Search {
  const wanted = [run, caller, tenant, tool, decision, code, execution, approval].filter((text) => text !== undefined);
  return {
    containing: wanted.map((text) => JSON.stringify(text)),
    since: since === undefined ? undefined : new Date(since).toISOString(),
  };
}

function matches(record: AuditRecord, filter: AuditFilter): boolean {
  const fits = (wanted: string | undefined, found: string | undefined) => wanted === undefined || wanted === found;
  return (
    fits(filter.run, record.run) &&
    fits(filter.caller, record.caller?.id) &&
    fits(filter.tenant, record.caller?.tenant) &&
    fits(filter.tool, record.tool) &&
    fits(filter.decision, record.decision) &&
    fits(filter.code, record.code) &&
    fits(filter.approval, record.approval) &&
    (fits(filter.execution, record.execution) || fits(filter.execution, record.verifies)) &&
    (filter.since === undefined || Date.parse(record.time) >= filter.since) &&
    (filter.until === undefined || Date.parse(record.time) <= filter.until) &&
    (filter.where?.(record) ?? true)
  );
}
