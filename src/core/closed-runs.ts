import { sha256 } from "./crypto.ts";
import { type Address, read, reread, type Step, write } from "./step.ts";

// A closed run is remembered for good, so it is kept small: twelve characters of its hash, in one of 4096 shards.
// Two runs that hash alike would only make the second one `run_closed`.
function markOf(run: string): { shard: string; mark: string } {
  const hash = sha256(JSON.stringify(run));
  return { shard: hash.slice(0, 3), mark: `${hash.slice(3, 15)} ` };
}

function addressOf(caller: string, shard: string): Address {
  return { kind: "closed", owner: caller, key: shard };
}

export function isClosed(step: Step, caller: string, run: string): boolean {
  const { shard, mark } = markOf(run);
  return read<string>(step, addressOf(caller, shard))?.includes(mark) === true;
}

export function closeRuns(step: Step, caller: string, runs: readonly string[]): void {
  const shards = new Map<string, string>();
  for (const { shard, mark } of runs.map(markOf)) {
    shards.set(shard, (shards.get(shard) ?? reread<string>(step, addressOf(caller, shard)) ?? "") + mark);
  }
  for (const [shard, marks] of shards) write(step, addressOf(caller, shard), marks, Infinity);
}
