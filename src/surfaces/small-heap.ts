// The binary must fit a small container. The package runs on its user's Node, and leaves that alone.
import { once } from "../core/once.ts";

const FLAGS = [
  // Pending actions are soon evicted, and would fill the old generation if they were put there at once.
  "--no-allocation-site-pretenuring",
  // Left alone, V8 lets the heap grow to several times what is live before it collects.
  "--memory-saver-mode",
  // Each compiler keeps memory of its own, and more for a function with much inlined.
  "--no-maglev",
  "--max-inlined-bytecode-size-cumulative=400",
  "--expose-gc",
];

/** Under these flags no code cache fits, not even Node's own, so a short process does without. Gives whether they are set. */
export const keepHeapSmall = once(() => {
  const isBinary = process.getBuiltinModule("node:sea").isSea();
  if (isBinary) process.getBuiltinModule("node:v8").setFlagsFromString(FLAGS.join(" "));
  return isBinary;
});

/** V8 gives its collector only to a context that was made after the flag was set. */
export const garbageCollector = once((): (() => void) | undefined =>
  keepHeapSmall() ? process.getBuiltinModule("node:vm").runInNewContext("gc") : undefined,
);
