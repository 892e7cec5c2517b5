import { extendChain, type Head } from "../../audit/record.ts";
import { type AuditSink, auditFiles } from "../../audit/sink.ts";
import type { Json } from "../../core/json.ts";
import type { EntryKind } from "../../core/state.ts";
import { advanceClock, type ClockMark } from "../clock.ts";
import { liveValues, newerSchema } from "../sql/database.ts";
import { Draft } from "../sql/draft.ts";
import type { Changes } from "../sql/rows.ts";
import { evictionsAfter, expiriesAfter, writesIn } from "../sql/sweep.ts";
import type { Store, StoreOptions, Transaction } from "../store.ts";
import { type PostgresDatabase, queryOver, type Send } from "./database.ts";
import { FetchedRows } from "./fetched-rows.ts";
import { LockSet, takeLocks, tryLocks } from "./locks.ts";
import { MIGRATIONS } from "./schema.ts";
import { addRecords, writeChanges } from "./statements.ts";

const BORROW_CHAIN = "SELECT chain, seq, hash FROM remit_chains ORDER BY chain LIMIT 1 FOR UPDATE SKIP LOCKED";

/** Each chain keeps the time of its last write, so the store has a clock without a row that all must update. */
const READ_HEADER = `
  SELECT version, secret, now, reading, floor(extract(epoch FROM clock_timestamp()) * 1000)::float8 AS time
  FROM remit_meta, (SELECT now, reading FROM remit_chains ORDER BY now DESC, reading LIMIT 1) AS mark`;

interface Header extends ClockMark {
  readonly version: number;
  readonly secret: string;
  /** The database's clock. */
  readonly time: number;
}

/** The store's time and secret. */
type Setting = ClockMark & { readonly secret: string };

/** A run of the work that missed nothing. */
interface Outcome<T> {
  readonly result: T;
  readonly draft: Draft;
  readonly changes: Changes;
}

export class PostgresStore implements Store {
  readonly logs = true;
  readonly location: string;
  readonly files: readonly string[];
  readonly #executions: number[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #secret = "";
  /** How far the store's time is ahead of this machine's. It only serves to guess what some work will read. */
  #skew = 0;

  constructor(
    private readonly database: PostgresDatabase,
    private readonly options: StoreOptions,
    private readonly log?: AuditSink,
  ) {
    this.location = database.location;
    this.files = auditFiles(options.auditFile);
  }

  /** One at a time, so that executions rise. The time spent in the queue counts against the limit. */
  transact<T>(work: (transaction: Transaction) => T): Promise<T> {
    const deadline = performance.now() + this.database.timeout;
    const done = this.#queue.then(() =>
      this.database.session(Math.max(0, deadline - performance.now()), (send) => this.#transact(work, send)),
    );
    this.#queue = done.catch(() => {});
    return done;
  }

  scan(kind: EntryKind): Promise<Json[]> {
    return this.database.session(this.database.timeout, async (send) => {
      const { now } = this.#settingFrom((await send([READ_HEADER]))[0]);
      return liveValues(queryOver(send), kind, now);
    });
  }

  async close(): Promise<void> {
    await this.#queue;
    this.log?.close();
    await this.database.close();
  }

  /** Runs the work to learn what it reads, locks and fetches that, and runs it again, until it has missed nothing. */
  async #transact<T>(work: (transaction: Transaction) => T, send: Send): Promise<T> {
    const rows = new FetchedRows(this.#executions);
    attempt(work, rows, Date.now() + this.#skew, this.#secret, true);
    for (let isFirst = true; ; isFirst = false) {
      const held = rows.locks.plan();
      // The first locks are a guess from no facts at all, and may be on what others need. They are not worth a wait.
      if (isFirst) rows.locks = new LockSet();
      const start = isFirst
        ? [...this.database.begin, tryLocks(held)]
        : ["ROLLBACK", ...this.database.begin, takeLocks(held)];
      const { taken, setting, head } = await this.#fetch(send, start, rows);
      const outcome = attempt(work, rows, setting.now, setting.secret, !taken);
      if (!outcome || !rows.locks.isWithin(held)) continue;
      // They are spent even if the commit fails, since it may have gone through unheard.
      this.#executions.splice(0, rows.executionsUsed);
      await this.#commit(send, outcome, head, setting);
      return outcome.result;
    }
  }

  async #fetch(send: Send, start: string[], rows: FetchedRows) {
    const lacking = rows.executionsUsed - this.#executions.length;
    const draw = `SELECT nextval('remit_execution') AS execution FROM generate_series(1, ${lacking})`;
    // The time is read last. Whatever a sweep removed before then has expired by then.
    const results = await send([...start, ...rows.selects(), draw, BORROW_CHAIN, READ_HEADER]);
    const [drawn, [head], header] = results.splice(-3) as [{ execution: number }[], Head[], Header[]];
    rows.fill(results.splice(start.length));
    for (const { execution } of drawn) this.#executions.push(execution);
    if (!head) throw new Error("every chain of the log is in use.");
    return { taken: isTaken(results.at(-1)), setting: this.#settingFrom(header), head };
  }

  async #commit(send: Send, { draft, changes }: Outcome<unknown>, head: Head, time: ClockMark): Promise<void> {
    const next = extendChain(head, draft.events, time.now);
    const records = next.lines.map((record, index) => ({ chain: head.chain, seq: head.seq + index + 1, record }));
    this.log?.append(draft.events, time.now);
    await send([
      ...writeChanges(changes),
      ...(records.length > 0 ? [addRecords(records)] : []),
      `UPDATE remit_chains SET seq = ${next.head.seq}, hash = ${this.database.dialect.literal(next.head.hash)},
         now = ${time.now}, reading = ${time.reading} WHERE chain = ${head.chain}`,
      ...expiriesAfter(writesIn(changes), time.now, this.database.dialect),
      ...evictionsAfter(changes, this.database.dialect),
      "COMMIT",
    ]);
  }

  #settingFrom(rows: unknown[] | undefined): Setting {
    const header = rows?.[0] as Header | undefined;
    if (!header) throw new Error("its header row is missing.");
    if (header.version > MIGRATIONS.length) throw newerSchema(header.version, MIGRATIONS.length);
    const mark = advanceClock(header, this.options.clock?.() ?? header.time);
    this.#secret = header.secret;
    this.#skew = mark.now - Date.now();
    return { ...mark, secret: header.secret };
  }
}

/** Runs the work once, noting what it needs. An error that it throws on missing facts, or on a guess, means nothing. */
function attempt<T>(
  work: (transaction: Transaction) => T,
  rows: FetchedRows,
  now: number,
  secret: string,
  isGuess: boolean,
): Outcome<T> | undefined {
  rows.startRun(now);
  const draft = new Draft(now, secret, rows);
  try {
    const result = work(draft);
    const changes = draft.changes();
    rows.locks.addWrites(changes);
    return rows.missed || isGuess ? undefined : { result, draft, changes };
  } catch (error) {
    if (rows.missed || isGuess) return undefined;
    throw error;
  }
}

function isTaken(rows: unknown[] | undefined): boolean {
  return (rows?.[0] as { taken: boolean } | undefined)?.taken === true;
}
