import type { ClientConfig, Pool, PoolClient, QueryResult } from "pg";
import { LONGEST_TIMER } from "../../core/duration.ts";
import { once } from "../../core/once.ts";
import { type Database, DEFAULT_TIMEOUT, type Dialect, newerSchema, type Query } from "../sql/database.ts";
import type { StoreOptions } from "../store.ts";
import { connectionSettings, explained } from "./connection.ts";
import { lockEverything } from "./locks.ts";
import { CHAINS, MIGRATIONS } from "./schema.ts";

const pg = once(() => require("pg") as typeof import("pg"));

const DIALECT: Dialect = {
  literal: (text) => pg().escapeLiteral(text),
  find: "strpos",
  logOrder: "position",
  forUpdate: "FOR UPDATE",
  deleteSome: (table, condition, limit) =>
    `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM ${table} WHERE ${condition} LIMIT ${limit} FOR UPDATE SKIP LOCKED))`,
};

/** Sends statements in one round trip, and gives the rows of each. */
export type Send = (statements: readonly string[]) => Promise<unknown[][]>;

export class PostgresDatabase implements Database {
  readonly dialect = DIALECT;
  readonly chains = CHAINS;
  readonly location: string;
  readonly timeout: number;
  readonly #lockTimeout: number;
  readonly #pool: Pool;

  /** Connects to nothing yet. */
  constructor(url: string, options: StoreOptions) {
    this.timeout = options.timeout ?? DEFAULT_TIMEOUT;
    this.#lockTimeout = options.lockTimeout ?? this.timeout;
    const settings = connectionSettings(url);
    this.location = locationOf(settings);
    const { Pool, TypeOverrides, types } = pg();
    const numbers = new TypeOverrides();
    numbers.setTypeParser(types.builtins.INT8, Number);
    this.#pool = new Pool({
      ...settings,
      fallback_application_name: "remit",
      types: numbers,
      max: 4,
      keepAlive: true,
      idleTimeoutMillis: 60_000,
      allowExitOnIdle: true,
      connectionTimeoutMillis: this.timeout,
    });
    // A connection that drops is discarded by the pool, and a query that was using it fails by itself.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  /** Opens a transaction. The server ends it if this process stalls, so its locks cannot hold up the others for good. */
  get begin(): string[] {
    return [
      "BEGIN ISOLATION LEVEL READ COMMITTED",
      `SELECT set_config('lock_timeout', '${this.#lockTimeout}', true),
         set_config('idle_in_transaction_session_timeout', '${this.timeout}', true), set_config('jit', 'off', true),
         CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'local', true) END`,
    ];
  }

  async setUp(mustExist: boolean | undefined): Promise<void> {
    if ((await this.session(this.timeout, (send) => versionIn(queryOver(send)))) === MIGRATIONS.length) return;
    await this.transaction(async (query) => {
      await query(lockEverything());
      const version = await versionIn(query);
      if (version === 0 && mustExist) throw new Error("it holds no Remit state.");
      for (const step of MIGRATIONS.slice(version)) await query(step());
      await query(`UPDATE remit_meta SET version = ${MIGRATIONS.length}`);
    });
  }

  /** Lends a connection for at most `limit` milliseconds. After any failure it is closed, which rolls back. */
  async session<T>(limit: number, work: (send: Send) => Promise<T>): Promise<T> {
    // It throws at once if a certificate's file has gone, so no timer may be running yet.
    const connecting = this.#pool.connect();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`the database did not answer within ${this.timeout} ms.`)), limit);
    });
    let failed = true;
    try {
      const client = await Promise.race([connecting, late]);
      const result = await Promise.race([work((statements) => send(client, statements)), late]);
      failed = false;
      return result;
    } catch (error) {
      throw explained(error);
    } finally {
      clearTimeout(timer);
      if (failed) connecting.then((client) => client.release(true)).catch(() => {});
      else (await connecting).release();
    }
  }

  /** Searching a long log may take much longer than a decision. */
  readonly query: Query = (sql) => this.session(60 * this.timeout, (send) => queryOver(send)(sql));

  transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.session(LONGEST_TIMER, async (send) => {
      await send(this.begin);
      const result = await work(queryOver(send));
      await send(["COMMIT"]);
      return result;
    });
  }

  async close(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }
}

/** The URL without its password or options. */
function locationOf(settings: ClientConfig): string {
  const { user, host, port, database } = new (pg().Client)(settings);
  return `postgres://${user ?? ""}@${host}:${port}/${database ?? ""}`;
}

async function send(client: PoolClient, statements: readonly string[]): Promise<unknown[][]> {
  const results: QueryResult | QueryResult[] = await client.query(statements.join(";\n"));
  return [results].flat().map((result) => result.rows);
}

export function queryOver(send: Send): Query {
  return async <Row>(sql: string) => (await send([sql])).at(-1) as Row[];
}

async function versionIn(query: Query): Promise<number> {
  const tables = await query("SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'remit_meta'");
  if (tables.length === 0) return 0;
  const [meta] = await query<{ version: number }>("SELECT version FROM remit_meta");
  if (!meta) throw new Error("its header row is missing.");
  if (meta.version > MIGRATIONS.length) throw newerSchema(meta.version, MIGRATIONS.length);
  return meta.version;
}
