import type { CallAddress, EntryAddress, EntryRow, Shelf, StoredRows } from "../sql/rows.ts";
import { LockSet } from "./locks.ts";
import { tableOf } from "./statements.ts";

/** Stands in for executions that have not been drawn yet, in a run of the work that will be thrown away. */
const PLACEHOLDER = 2 ** 52;

type Row = Pick<EntryRow, "key" | "value" | "expires">;
type Source = keyof typeof SELECTS;

interface Request {
  readonly source: Source;
  readonly address: EntryAddress | Shelf | CallAddress;
  rows?: Row[];
}

const ENTRIES = "SELECT key, value, expires, serial AS age FROM remit_entries WHERE kind = given.kind";
const CALLS = "SELECT value, expires, execution AS age FROM remit_calls WHERE run = given.run";
const SELECTS = {
  entry: `${ENTRIES} AND key = given.key`,
  shelf: ENTRIES,
  execution: `${CALLS} AND execution = given.execution`,
  id: `${CALLS} AND id = given.id`,
  run: CALLS,
};
const ADDRESS = "request integer, kind text, owner text, key text, run text, id text, execution bigint";

/**
 * The stored rows for work that cannot wait for a query. What has not been fetched reads as absent, and is noted.
 * Only a run of the work that missed nothing counts.
 */
export class FetchedRows implements StoredRows {
  /** What the runs so far have touched. */
  locks = new LockSet();
  readonly #requests = new Map<string, Request>();
  missed = false;
  executionsUsed = 0;
  #now = 0;

  /** `executions` are numbers that this process has drawn and not yet used. */
  constructor(private readonly executions: readonly number[]) {}

  startRun(now: number): void {
    this.#now = now;
    this.missed = false;
    this.executionsUsed = 0;
  }

  entry(address: EntryAddress): string | undefined {
    return this.#read("entry", address)[0]?.value;
  }

  entries(shelf: Shelf): Row[] {
    return this.#read("shelf", shelf);
  }

  calls(address: CallAddress): Row[] {
    return this.#read("execution" in address ? "execution" : "id" in address ? "id" : "run", address);
  }

  nextExecution(): number {
    const execution = this.executions[this.executionsUsed++];
    if (execution === undefined) this.missed = true;
    return execution ?? PLACEHOLDER + this.executionsUsed;
  }

  /** The statements that fetch everything that was ever asked for. Their rows go to `fill`. */
  selects(): string[] {
    const requests = [...this.#requests.values()];
    return Object.entries(SELECTS).flatMap(([source, select]) => {
      const given = requests.flatMap((asked, request) =>
        asked.source === source ? { request, ...asked.address } : [],
      );
      if (given.length === 0) return [];
      // Gates draw executions ahead of need, so it is their expiry that tells the age of calls.
      const order = source === "shelf" ? "age" : "expires, age";
      // `OFFSET 0` makes it one index look-up for each address, however stale the table's statistics are.
      return `SELECT request, found.* FROM ${tableOf(given, ADDRESS)},
        LATERAL (${select} AND owner = given.owner OFFSET 0) AS found ORDER BY ${order}`;
    });
  }

  fill(results: readonly unknown[][]): void {
    const requests = [...this.#requests.values()];
    for (const request of requests) request.rows = [];
    for (const row of results.flat() as (Row & { request: number })[]) requests[row.request]?.rows?.push(row);
  }

  #read(source: Source, address: Request["address"]): Row[] {
    const name = `${source} ${Object.values(address).join(" ")}`;
    const request = this.#requests.get(name);
    this.locks.addRead(address);
    if (request?.rows) return request.rows.filter((row) => row.expires > this.#now);
    this.#requests.set(name, { source, address });
    this.missed = true;
    return [];
  }
}
