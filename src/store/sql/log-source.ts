import { extendChain, type Head, RECORD_START } from "../../audit/record.ts";
import { type Batches, type LogLine, type LogSource, nextPoll, pruneEvent, type Search } from "../../audit/source.ts";
import type { ClockMark } from "../clock.ts";
import type { Database } from "./database.ts";

const PAGE = 500;
/** Records are removed in steps of this many, so that no gate waits long for the lock. */
const PRUNE_STEP = 5000;

/** The log in a SQLite or PostgreSQL store. */
export class SqlSource implements LogSource {
  readonly location: string;

  constructor(private readonly database: Database) {
    this.location = database.location;
  }

  oldestFirst(search: Search): Batches {
    return this.#pages(this.#conditions(search), "ASC", (search.from ?? 0) - 1);
  }

  newestFirst(search: Search, before = Number.MAX_SAFE_INTEGER): Batches {
    const isLateEnough = `${this.database.dialect.logOrder} >= ${search.from ?? 0}`;
    return this.#pages([isLateEnough, ...this.#conditions(search)], "DESC", before);
  }

  /** Writers commit out of order, so one position cannot say what has been seen. Each chain's head can. */
  async *follow(search: Search): Batches {
    const seen = new Map<number, number>();
    for (; ; await nextPoll()) {
      const ranges: string[] = [];
      for (const head of await this.heads()) {
        const after = head && seen.get(head.chain);
        if (!head || head.seq <= (after ?? 0)) continue;
        ranges.push(`(chain = ${head.chain} AND seq <= ${head.seq}${after ? ` AND seq > ${after}` : ""})`);
        seen.set(head.chain, head.seq);
      }
      if (ranges.length === 0) continue;
      yield* this.#pages([`(${ranges.join(" OR ")})`, ...this.#conditions(search)], "ASC", (search.from ?? 0) - 1);
    }
  }

  async heads(): Promise<(Head | undefined)[]> {
    const rows = await this.database.query<Head>("SELECT chain, seq, hash FROM remit_chains");
    return Array.from({ length: this.database.chains }, (_, index) => rows.find((row) => row.chain === index + 1));
  }

  async prune(through: readonly Head[]): Promise<void> {
    for (const last of through) {
      await this.#logPruning(last);
      const ofChain = `FROM remit_audit WHERE chain = ${last.chain}`;
      const [oldest] = await this.database.query<Head>(`SELECT seq ${ofChain} ORDER BY seq LIMIT 1`);
      for (let seq = oldest?.seq ?? 0; seq <= last.seq; seq += PRUNE_STEP) {
        await this.database.query(`DELETE ${ofChain} AND seq <= ${Math.min(last.seq, seq + PRUNE_STEP - 1)}`);
      }
    }
  }

  close(): Promise<void> {
    return this.database.close();
  }

  #logPruning(last: Head): Promise<void> {
    const { literal, forUpdate } = this.database.dialect;
    const ofChain = `WHERE chain = ${last.chain}`;
    return this.database.transaction(async (query) => {
      const [row] = await query<Head & ClockMark>(`SELECT * FROM remit_chains ${ofChain} ${forUpdate}`);
      if (!row) throw new Error(`the head of chain ${last.chain} is missing.`);
      const { lines, head } = extendChain(row, [pruneEvent(last)], Math.max(row.now, Date.now()));
      await query(
        `INSERT INTO remit_audit (chain, seq, record) VALUES (${head.chain}, ${head.seq}, ${lines.map(literal)})`,
      );
      await query(`UPDATE remit_chains SET seq = ${head.seq}, hash = '${head.hash}' ${ofChain}`);
    });
  }

  #conditions({ containing = [], containingAny, since }: Search): string[] {
    const { find, literal } = this.database.dialect;
    const contains = (text: string) => `${find}(record, ${literal(text)}) > 0`;
    const conditions = containing.map(contains);
    if (containingAny) conditions.push(`(${containingAny.map(contains).join(" OR ")})`);
    if (since) conditions.push(`substr(record, ${RECORD_START.length + 1}, ${since.length}) >= ${literal(since)}`);
    return conditions;
  }

  async *#pages(conditions: readonly string[], direction: "ASC" | "DESC", beyond: number): Batches {
    const order = this.database.dialect.logOrder;
    for (let last: number | undefined = beyond; last !== undefined; ) {
      const where: string = [`${order} ${direction === "ASC" ? ">" : "<"} ${last}`, ...conditions].join(" AND ");
      const lines = await this.database.query<LogLine>(
        `SELECT record AS text, ${order} AS position FROM remit_audit WHERE ${where}
         ORDER BY ${order} ${direction} LIMIT ${PAGE}`,
      );
      if (lines.length > 0) yield lines;
      last = lines[PAGE - 1]?.position;
    }
  }
}
