// The binary must fit a small container, and V8 alone lets a heap grow to several times what is live.
// The package runs on its user's Node, and leaves that as it is.
import { once } from "../core/once.ts";
import { isBinary } from "../gate/own-command.ts";

const FLAGS = [
  // Pending actions are soon evicted, and would fill the old generation if they were put there at once.
  "--no-allocation-site-pretenuring",
  // Each compiler keeps memory of its own.
  "--no-maglev",
];
/** The young generation takes up to 4 MiB of this. */
const LEAST_GROWTH = 9 * 1024 * 1024;

const v8 = once(() => process.getBuiltinModule("node:v8"));
const heapBytes = () => v8().getHeapStatistics().used_heap_size;
let mostBytes = 0;

/** Under these no code cache fits, not even Node's own. So they are not set at start, and a short process does without. */
function setFlagsWith(flag: string): void {
  v8().setFlagsFromString([...FLAGS, flag].join(" "));
}

/** V8 gives its collector only to a context that was made after the flag was set. */
const collector = once((): (() => void) => {
  setFlagsWith("--expose-gc");
  return process.getBuiltinModule("node:vm").runInNewContext("gc");
});

/** Makes V8 collect early. It is slower and less exact than `collectIfGrown`, but needs no loop to be called from. */
export function keepHeapSmall(): void {
  if (isBinary()) setFlagsWith("--memory-saver-mode");
}

export function collectGarbage(): void {
  if (!isBinary()) return;
  collector()();
  const liveBytes = heapBytes();
  // A collection costs as much as is live, so a larger heap may grow further before the next.
  mostBytes = liveBytes + Math.max(LEAST_GROWTH, liveBytes / 2);
}

/** The first call always collects, and so sets the flags. */
export function collectIfGrown(): void {
  if (isBinary() && heapBytes() > mostBytes) collectGarbage();
}
