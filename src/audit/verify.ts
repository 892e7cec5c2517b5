import { UserError } from "../core/user-error.ts";
import type { NotedHead } from "./head.ts";
import { type AuditRecord, emptyHead, type Head, hashOfLine, isTorn, parseRecord, RECORD_VERSION } from "./record.ts";
import type { LogLine, LogSource } from "./source.ts";

export interface Fault {
  /** The bad or missing record, where that can be told. */
  readonly chain?: number | undefined;
  readonly seq?: number | undefined;
  /** In a file. */
  readonly line?: number | undefined;
  readonly problem: string;
}

interface Verification {
  readonly records: number;
  readonly heads: readonly Head[];
  /** How many records were pruned. */
  readonly pruned: number;
  /** The file ends in part of a record, whose writer was stopped before it replied. */
  readonly torn: boolean;
  /** The first thing that is wrong. */
  readonly fault: Fault | undefined;
}

interface Chain {
  readonly first: AuditRecord;
  readonly firstLine: LogLine;
  last: Head;
  /** The last record that a `prune` record accounts for. */
  prunedThrough: Head;
}

/** Checks each record's hash and link, each chain's start and end, and that the noted heads are still there. */
export async function verifyLog(source: LogSource, noted: readonly NotedHead[] = []): Promise<Verification> {
  // Gates may be writing. So a chain must reach the head that it had before the reading, and not pass the one after.
  const before = (await source.heads()) ?? [];
  const walk = new Walk(before, noted);
  for await (const lines of source.oldestFirst({})) for (const line of lines) walk.step(line);
  const after = await source.heads();

  const chains = [...walk.chains.values()];
  const early = [walk.broken, ...chains.map(startFault)].filter((found) => found !== undefined);
  const late = [
    ...before.map((head, index) => (head ? walk.storedHeadFault(head) : lostChain(index + 1))),
    ...[...chains.map(({ last }) => last), ...walk.newer.values()].map(
      (last) => after && surplusFault(last, after[last.chain - 1]),
    ),
    ...noted.map((head) => walk.notedHeadFault(head)),
  ];
  return {
    records: walk.records,
    heads: chains.map(({ last }) => last).sort((a, b) => a.chain - b.chain),
    pruned: chains.reduce((sum, { first }) => sum + first.seq - 1, 0),
    torn: walk.torn,
    fault: early.sort((a, b) => a.position - b.position)[0]?.fault ?? late.find((fault) => fault !== undefined),
  };
}

interface PlacedFault {
  readonly position: number;
  readonly fault: Fault;
}

class Walk {
  readonly chains = new Map<number, Chain>();
  /** The last record of each chain that came after the reading began. Those may be seen with gaps, so are not linked. */
  readonly newer = new Map<number, Head>();
  records = 0;
  torn = false;
  /** The walk goes on past it, since only a later `prune` record can say whether a chain starts where it should. */
  broken: PlacedFault | undefined;
  readonly #unseen: Set<string>;
  #latest = emptyHead(1);

  constructor(
    private readonly stored: readonly (Head | undefined)[],
    noted: readonly NotedHead[],
  ) {
    this.#unseen = new Set([...stored, ...noted].flatMap((head) => head?.hash ?? []));
  }

  step(line: LogLine): void {
    const record = parseRecord(line.text);
    if (!record) {
      if (line.ended === false && isTorn(line.text)) this.torn = true;
      else this.#note(line, this.#guessAfterLatest(), "it is not an audit record");
      return;
    }
    const intact = hashOfLine(line.text) === record.hash;
    if (intact && record.v > RECORD_VERSION) {
      throw new UserError("A newer version of Remit wrote this log. Upgrade Remit.");
    }
    if (intact && record.seq > (this.stored[record.chain - 1]?.seq ?? Infinity)) {
      this.newer.set(record.chain, record);
      return;
    }
    const chain = this.chains.get(record.chain);
    if (!intact) this.#note(line, record, "it was changed: its hash does not match its text");
    else if (chain) this.#checkLink(line, record, chain.last);

    this.records++;
    this.#unseen.delete(record.hash);
    this.#latest = { chain: record.chain, seq: record.seq, hash: record.hash };
    const current = chain ?? { first: record, firstLine: line, last: record, prunedThrough: emptyHead(record.chain) };
    current.last = this.#latest;
    if (record.type === "prune" && record.through && record.through.seq > current.prunedThrough.seq) {
      current.prunedThrough = { chain: record.chain, ...record.through };
      this.#unseen.delete(record.through.hash);
    }
    if (!chain) this.chains.set(record.chain, current);
  }

  storedHeadFault(head: Head): Fault | undefined {
    return head.seq > 0 && this.#unseen.has(head.hash) ? this.#missingHead(head, "the store's own head") : undefined;
  }

  notedHeadFault(head: NotedHead): Fault | undefined {
    if (!this.#unseen.has(head.hash)) return undefined;
    if (head.seq !== undefined) return this.#missingHead(head, "the noted head");
    return { problem: `no record has the noted hash ${head.hash}: the log was cut off, rewritten or pruned` };
  }

  #missingHead({ chain, seq }: Head, which: string): Fault {
    const { first, last = emptyHead(chain) } = this.chains.get(chain) ?? {};
    if (last.seq < seq) {
      return { chain, seq: last.seq + 1, problem: `it is missing: the log was cut off, and ${which} is record ${seq}` };
    }
    if (first && seq < first.seq) return { chain, seq, problem: `${which} was pruned, so it cannot be checked` };
    return { chain, seq, problem: `it differs from ${which}: the log was rewritten at or before this record` };
  }

  #checkLink(line: LogLine, record: AuditRecord, last: Head): void {
    if (record.seq > last.seq + 1) {
      this.#note(
        line,
        { ...last, seq: last.seq + 1 },
        `it is missing or out of order: record ${record.seq} follows ${last.seq}`,
      );
    } else if (record.seq <= last.seq) {
      this.#note(line, record, `it is repeated or out of order: it follows record ${last.seq}`);
    } else if (record.prev !== last.hash) {
      this.#note(line, record, `it does not follow from record ${last.seq}: one of the two was replaced`);
    }
  }

  /** With several chains, an unreadable line could belong to any. */
  #guessAfterLatest(): Partial<Head> {
    return this.chains.size > 1 ? {} : { chain: this.#latest.chain, seq: this.#latest.seq + 1 };
  }

  #note(line: LogLine, { chain, seq }: Partial<Head>, problem: string): void {
    this.broken ??= { position: line.position, fault: { chain, seq, line: line.number, problem } };
  }
}

/** A chain starts with record 1, or no later than a `prune` record allows. Pruning that was interrupted leaves more. */
function startFault({ first, firstLine, prunedThrough }: Chain): PlacedFault | undefined {
  const seq = prunedThrough.seq + 1;
  if (first.seq < seq || (first.seq === seq && first.prev === prunedThrough.hash)) return undefined;
  const problem =
    first.seq === seq
      ? "it does not follow from what came before it"
      : `it is missing or out of order: the log starts at record ${first.seq}, and no pruning accounts for that`;
  return { position: firstLine.position, fault: { chain: first.chain, seq, line: firstLine.number, problem } };
}

function lostChain(chain: number): Fault {
  return { chain, problem: `chain ${chain} is missing from the store` };
}

function surplusFault(last: Head, stored = emptyHead(last.chain)): Fault | undefined {
  if (last.seq <= stored.seq) return undefined;
  return { chain: last.chain, seq: stored.seq + 1, problem: "it lies past the store's own head, so no gate wrote it" };
}
