import { accessSync, closeSync, constants, existsSync, openSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { pause } from "../../audit/system.ts";
import { messageOf } from "../../core/text.ts";
import { makeFolder } from "../../policy/text-file.ts";
import { defaultStatePath } from "../default-path.ts";
import { type Database, DEFAULT_TIMEOUT, type Dialect, newerSchema, type Query } from "../sql/database.ts";
import type { StoreOptions } from "../store.ts";
import { sqliteDriver } from "./driver.ts";
import { APPLICATION_ID, MIGRATIONS } from "./schema.ts";

const BUSY = /database is locked|locking protocol/;

const ROWS_AT_ONCE = [32, 6];

/** Only a new file takes it. Large pages spare a stream most of its writes, and slow a lone commit. */
const PAGE_BYTES = { lone: 4096, batched: 16_384 };

const SETTINGS = [
  "PRAGMA cache_size = -6000",
  "PRAGMA synchronous = FULL",
  // On macOS a plain flush stops at the drive's cache.
  "PRAGMA fullfsync = ON",
  "PRAGMA journal_mode = WAL",
  // A container may have no folder for temporary files.
  "PRAGMA temp_store = MEMORY",
].join(";");

const DIALECT: Dialect = {
  literal: (text) => `'${text.replaceAll("'", "''")}'`,
  find: "instr",
  logOrder: "seq",
  forUpdate: "",
  deleteSome: (table, condition, limit) =>
    `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE ${condition} LIMIT ${limit})`,
};

export interface SqliteOptions extends StoreOptions {
  /** Open a file that cannot be written, such as an archived copy, instead of refusing it. */
  readonly mayBeReadOnly?: boolean;
}

/** An open SQLite file that is known to be Remit's, at the current schema. */
export class SqliteDatabase implements Database {
  readonly dialect = DIALECT;
  readonly chains = 1;
  readonly location: string;
  readonly #connection: DatabaseSync;
  readonly #timeout: number;
  readonly #statements = new Map<string, StatementSync>();
  /** Tells this file from another that takes its name. */
  readonly #inode: bigint | undefined;
  #open = true;
  #flushes = true;

  constructor(path: string, options: SqliteOptions) {
    this.location = resolve(path);
    this.#timeout = options.timeout ?? DEFAULT_TIMEOUT;
    const { DatabaseSync } = sqliteDriver();
    if (!existsSync(this.location)) {
      if (options.mustExist) throw new Error("there is no such file.");
      createPrivately(this.location);
    }
    this.#inode = inodeOf(this.location);
    const writable = isWritable(this.location) && isWritable(dirname(this.location));
    if (!writable && !options.mayBeReadOnly) throw new Error("the file or its folder is read-only.");
    // SQLite would leave read-only files beside a read-only one, which keep it so even after its mode is put right.
    const atRest = !writable && !existsSync(`${this.location}-wal`);
    this.#connection = new DatabaseSync(atRest ? `${fileUrl(this.location)}?immutable=1` : this.location);
    try {
      this.patiently(() => this.#setUp(PAGE_BYTES[options.isBatched ? "batched" : "lone"]));
    } catch (error) {
      this.#connection.close();
      throw error;
    }
  }

  /** Prepared on first use, since a process that decides once needs few of them. */
  statement(name: string, sql = () => name): StatementSync {
    let statement = this.#statements.get(name);
    if (!statement) {
      statement = this.#connection.prepare(sql());
      this.#statements.set(name, statement);
    }
    return statement;
  }

  /** Runs `start VALUES …` for all of the rows. A call into SQLite costs more than a row does, so it takes many. */
  insert<Row>(start: string, rows: readonly Row[], valuesOf: (row: Row, index: number) => SQLInputValue[]): void {
    for (let done = 0; done < rows.length; ) {
      const count = ROWS_AT_ONCE.find((size) => size <= rows.length - done) ?? 1;
      const values: SQLInputValue[] = [];
      for (const end = done + count; done < end; done++) values.push(...valuesOf(rows[done] as Row, done));
      const tuples = () => Array(count).fill(`(${Array(values.length / count).fill("?")})`);
      this.statement(`${start} ${count}`, () => `${start} VALUES ${tuples()}`).run(...values);
    }
  }

  run(sql: string): void {
    this.#connection.exec(sql);
  }

  /** Whether later commits wait for the disk. One that does also flushes those before it. */
  flushCommits(flushes: boolean): void {
    if (flushes !== this.#flushes) this.run(`PRAGMA synchronous = ${flushes ? "FULL" : "NORMAL"}`);
    this.#flushes = flushes;
  }

  /** Runs `work` under the file's write lock, and keeps all of it or none. */
  write<T>(work: () => T): T {
    this.#begin();
    try {
      const result = work();
      this.statement("COMMIT").run();
      return result;
    } catch (error) {
      this.#quietly("ROLLBACK");
      throw error;
    }
  }

  readonly query: Query = async <Row>(sql: string) =>
    this.patiently(() => this.#connection.prepare(sql).all()) as Row[];

  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    this.#begin();
    try {
      const result = await work(this.query);
      this.run("COMMIT");
      return result;
    } catch (error) {
      this.#quietly("ROLLBACK");
      throw error;
    }
  }

  async close(): Promise<void> {
    if (!this.#open) return;
    this.#open = false;
    // The stand-in driver only lets go of the file when its statements are collected. The file should be whole before that,
    // and its journal empty, or each one-shot process would have a longer one to read.
    this.#quietly("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#connection.close();
  }

  #begin(): void {
    // SQLite would go on writing to a deleted file, where no other gate and no reader would ever see it.
    if (inodeOf(this.location) !== this.#inode) throw new Error("its file was deleted or replaced. Restart the gate.");
    this.patiently(() => this.statement("BEGIN IMMEDIATE").run());
  }

  #quietly(sql: string): void {
    try {
      this.run(sql);
    } catch {
      // Nothing is lost: after a full disk SQLite has rolled back by itself, and a checkpoint can wait.
    }
  }

  /** SQLite's own waiting sleeps ever longer, which starves one process among busy ones, and it skips some locks. */
  patiently<T>(attempt: () => T): T {
    const deadline = process.uptime() + this.#timeout / 1000;
    for (;;) {
      try {
        return attempt();
      } catch (error) {
        if (!BUSY.test(messageOf(error))) throw error;
        if (process.uptime() > deadline) throw new Error(`another process held its lock for over ${this.#timeout} ms.`);
        pause(Math.random() * 3);
      }
    }
  }

  #setUp(pageBytes: number): void {
    const isCurrent = this.#version() === MIGRATIONS.length;
    this.run(`PRAGMA page_size = ${pageBytes};${SETTINGS}`);
    if (isCurrent) return;
    this.write(() => {
      for (const step of MIGRATIONS.slice(this.#version())) this.run(step());
      this.run(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  /** Refuses, before anything is written, a file that is not Remit's or is too new. */
  #version(): number {
    const { id, version, tables } = this.statement(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    ).get() as { id: number; version: number; tables: number };
    if (version > MIGRATIONS.length && id === APPLICATION_ID) throw newerSchema(version, MIGRATIONS.length);
    if (id !== APPLICATION_ID && (id || version || tables)) throw new Error("it is another program's database.");
    return version;
  }
}

/** SQLite would make the file readable by all. The files that it puts beside this one take the same mode. */
function createPrivately(path: string): void {
  const folder = dirname(path);
  if (folder === dirname(defaultStatePath())) makeFolder(folder, 0o700);
  // Any other missing folder is a typing mistake or a volume that is not mounted.
  if (!existsSync(folder)) throw new Error(`the folder ${folder} does not exist.`);
  closeSync(openSync(path, "a", 0o600));
}

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function fileUrl(path: string): string {
  return process.getBuiltinModule("node:url").pathToFileURL(path).href;
}
