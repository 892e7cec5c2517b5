import { extendChain, type Head } from "../../audit/record.ts";
import { type AuditSink, auditFiles } from "../../audit/sink.ts";
import type { Json } from "../../core/json.ts";
import type { EntryKind } from "../../core/state.ts";
import { advanceClock, type ClockMark } from "../clock.ts";
import { Draft } from "../sql/draft.ts";
import { type CallRow, type Changes, type EntryRow, isEmpty, type StoredRows } from "../sql/rows.ts";
import { sweepsAfter } from "../sql/sweep.ts";
import type { Store, StoreOptions, Transaction } from "../store.ts";
import type { SqliteDatabase } from "./database.ts";

/** A transaction that changes nothing saves the time only if it has moved on by this much. */
const CLOCK_STEP = 1000;

const READ_HEADER = "SELECT secret, execution, moved_to AS movedTo, remit_chains.* FROM remit_meta, remit_chains";

interface Header extends Head, ClockMark {
  readonly secret: string;
  readonly execution: number;
  readonly movedTo: string | null;
}

export class SqliteStore implements Store {
  readonly logs = true;
  readonly location: string;
  readonly files: readonly string[];
  readonly #clock: () => number;

  constructor(
    private readonly database: SqliteDatabase,
    options: StoreOptions,
    private readonly log?: AuditSink,
  ) {
    this.location = database.location;
    this.files = [
      ...["", "-wal", "-shm", "-journal"].map((ending) => this.location + ending),
      ...auditFiles(options.auditFile),
    ];
    this.#clock = options.clock ?? Date.now;
    // A file that was moved or is damaged is refused now, not at the first decision.
    this.#header();
  }

  transact<T>(work: (transaction: Transaction) => T, mayLag = false): T {
    this.database.flushCommits(!mayLag);
    return this.database.write(() => {
      const header = this.#header();
      const { now, reading } = advanceClock(header, this.#clock());
      let { execution } = header;
      const draft = new Draft(
        now,
        header.secret,
        this.#storedRows(now, () => ++execution),
      );
      const result = work(draft);
      const changes = draft.changes();
      const unchanged = isEmpty(changes) && draft.events.length === 0 && execution === header.execution;
      if (unchanged && Math.abs(reading - header.reading) < CLOCK_STEP) return result;

      const { lines, head } = extendChain(header, draft.events, now);
      this.#write(changes);
      this.#append(lines, header.seq);
      this.#sql("UPDATE remit_chains SET seq = ?, hash = ?, now = ?, reading = ?").run(
        head.seq,
        head.hash,
        now,
        reading,
      );
      if (execution !== header.execution) this.#sql("UPDATE remit_meta SET execution = ?").run(execution);
      for (const sweep of sweepsAfter(changes, now, this.database.dialect)) this.database.run(sweep);
      this.log?.append(draft.events, now);
      return result;
    });
  }

  async scan(kind: EntryKind): Promise<Json[]> {
    const { now } = advanceClock(this.#header(), this.#clock());
    const rows = await this.database.query<EntryRow>(
      `SELECT value FROM remit_entries WHERE kind = '${kind}' AND expires > ${now} ORDER BY serial`,
    );
    return rows.map((row) => JSON.parse(row.value));
  }

  async close(): Promise<void> {
    this.log?.close();
    await this.database.close();
  }

  #sql(text: string) {
    return this.database.statement(text);
  }

  #header(): Header {
    const header = this.database.patiently(() => this.#sql(READ_HEADER).get()) as Header | undefined;
    if (!header) throw new Error("its header row is missing.");
    if (header.movedTo) throw new Error(`it was moved to ${header.movedTo}. Use that as the state.`);
    return header;
  }

  #storedRows(now: number, nextExecution: () => number): StoredRows {
    const entries = "FROM remit_entries WHERE kind = ? AND owner = ? AND expires > ?";
    const calls = "SELECT value FROM remit_calls WHERE owner = ? AND run = ? AND expires > ?";
    const all = <Row>(sql: string, ...values: (string | number)[]) => this.#sql(sql).all(...values) as Row[];
    const oneEntry = `SELECT value ${entries} AND key = ?`;
    return {
      nextExecution,
      entry: ({ kind, owner, key }) => this.#sql(oneEntry).get(kind, owner, now, key)?.value as string | undefined,
      entries: ({ kind, owner }) => all<EntryRow>(`SELECT key, value ${entries} ORDER BY serial`, kind, owner, now),
      calls({ owner, run, execution, id }) {
        if (execution !== undefined) return all<CallRow>(`${calls} AND execution = ?`, owner, run, now, execution);
        if (id !== undefined) return all<CallRow>(`${calls} AND id = ? ORDER BY execution`, owner, run, now, id);
        return all<CallRow>(`${calls} ORDER BY execution`, owner, run, now);
      },
    };
  }

  #write(changes: Changes): void {
    for (const { kind, owner } of changes.cleared) {
      this.#sql("DELETE FROM remit_entries WHERE kind = ? AND owner = ?").run(kind, owner);
    }
    for (const { kind, owner, key } of changes.deleted) {
      this.#sql("DELETE FROM remit_entries WHERE kind = ? AND owner = ? AND key = ?").run(kind, owner, key);
    }
    for (const { kind, owner, key, expires, weight, value } of changes.put) {
      this.#sql("REPLACE INTO remit_entries VALUES (NULL, ?, ?, ?, ?, ?, ?)").run(
        kind,
        owner,
        key,
        expires,
        weight,
        value,
      );
    }
    for (const { owner, run } of changes.dropped) {
      this.#sql("DELETE FROM remit_calls WHERE owner = ? AND run = ?").run(owner, run);
    }
    for (const { execution, owner, run, id, expires, weight, value } of changes.added) {
      this.#sql("INSERT INTO remit_calls VALUES (?, ?, ?, ?, ?, ?, ?)").run(
        execution,
        owner,
        run,
        id,
        expires,
        weight,
        value,
      );
    }
    for (const { execution, owner, value } of changes.updated) {
      this.#sql("UPDATE remit_calls SET value = ? WHERE execution = ? AND owner = ?").run(value, execution, owner);
    }
  }

  #append(lines: readonly string[], after: number): void {
    let seq = after;
    for (const line of lines) this.#sql("INSERT INTO remit_audit VALUES (?, 1, ?)").run(++seq, line);
  }
}
