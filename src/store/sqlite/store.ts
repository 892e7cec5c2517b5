import { extendChain, type Head } from "../../audit/record.ts";
import { type AuditSink, auditFiles } from "../../audit/sink.ts";
import type { Json } from "../../core/json.ts";
import type { EntryKind } from "../../core/state.ts";
import { advanceClock, type ClockMark } from "../clock.ts";
import { liveValues } from "../sql/database.ts";
import { Draft } from "../sql/draft.ts";
import { isEmpty } from "../sql/rows.ts";
import type { Store, StoreOptions, Transaction } from "../store.ts";
import { Backlog, MOST_WEIGHT } from "./backlog.ts";
import type { SqliteDatabase } from "./database.ts";
import { addRecords } from "./tables.ts";

/** A transaction that changes nothing saves the time only if it has moved on by this much. */
const CLOCK_STEP = 1000;

const READ_HEADER = "SELECT * FROM remit_meta, remit_chains";
const SAVE_CHAIN = "UPDATE remit_chains SET seq = ?, hash = ?, now = ?, reading = ?";

interface Header extends Head, ClockMark {
  readonly secret: string;
  readonly execution: number;
  readonly backlog: number | null;
  readonly moved_to: string | null;
}

export class SqliteStore implements Store {
  readonly logs = true;
  readonly location: string;
  readonly files: readonly string[];
  readonly #clock: () => number;
  readonly #backlog: Backlog;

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
    this.#backlog = new Backlog(database, MOST_WEIGHT[options.isBatched ? "stream" : "service"]);
    // A file that was moved or is damaged is refused now, not at the first decision.
    this.#header();
  }

  transact<T>(work: (transaction: Transaction) => T, mayLag = false): T {
    this.database.flushCommits(!mayLag);
    return this.#write((header) => {
      const { now, reading } = advanceClock(header, this.#clock());
      let { execution } = header;
      const draft = new Draft(
        now,
        header.secret,
        this.#backlog.read(now, () => ++execution),
      );
      const result = work(draft);
      const changes = draft.changes();
      const unchanged = isEmpty(changes) && draft.events.length === 0 && execution === header.execution;
      if (unchanged && Math.abs(reading - header.reading) < CLOCK_STEP) return result;

      const { lines, head } = extendChain(header, draft.events, now);
      this.#backlog.write(changes, now);
      addRecords(this.database, lines, header.seq);
      this.database.statement(SAVE_CHAIN).run(head.seq, head.hash, now, reading);
      if (execution !== header.execution) this.database.statement("UPDATE remit_meta SET execution = ?").run(execution);
      this.log?.append(draft.events, now);
      return result;
    });
  }

  async scan(kind: EntryKind): Promise<Json[]> {
    const header = this.#header();
    if (header.backlog !== null) this.#write(() => this.#backlog.file());
    const { now } = advanceClock(header, this.#clock());
    return liveValues(this.database.query, kind, now);
  }

  async close(): Promise<void> {
    try {
      if (!this.#backlog.isEmpty) this.#write(() => this.#backlog.file());
    } catch {
      // The next process files it.
    }
    this.log?.close();
    await this.database.close();
  }

  #write<T>(work: (header: Header) => T): T {
    try {
      return this.database.write(() => {
        const header = this.#header();
        this.#backlog.resume(header.backlog);
        return work(header);
      });
    } catch (error) {
      this.#backlog.disown();
      throw error;
    }
  }

  #header(): Header {
    const header = this.database.patiently(() => this.database.statement(READ_HEADER).get()) as Header | undefined;
    if (!header) throw new Error("its header row is missing.");
    if (header.moved_to) throw new Error(`it was moved to ${header.moved_to}. Use that as the state.`);
    return header;
  }
}
