import { type Head, parseRecord } from "./record.ts";
import type { LogLine, LogSource } from "./source.ts";

interface PruneLimit {
  /** Only records older than this go. */
  readonly before: number;
  readonly most: number;
}

/** Removes the oldest records, and gives their number. */
export async function pruneLog(source: LogSource, limit: PruneLimit): Promise<number> {
  const { through, last, count } = await findOldest(source, limit);
  if (last) await source.prune([...through.values()], last);
  return count;
}

async function findOldest(source: LogSource, { before, most }: PruneLimit) {
  const oldest = { through: new Map<number, Head>(), last: undefined as LogLine | undefined, count: 0 };
  for await (const lines of source.oldestFirst({})) {
    for (const line of lines) {
      const record = parseRecord(line.text);
      if (!record) continue;
      if (oldest.count >= most || Date.parse(record.time) >= before) return oldest;
      oldest.through.set(record.chain, record);
      oldest.last = line;
      oldest.count++;
    }
  }
  return oldest;
}
