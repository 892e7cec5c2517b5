import { once } from "../../core/once.ts";
import { codeOf } from "../../core/text.ts";

/** One check of one request went past its allowance. Nothing may catch this and carry on. */
export class LimitError extends Error {}

const STEPS = 10_000_000;
const UNTIMED_REGEX_STEPS = 20_000_000;
const TIMED_MILLISECONDS = 500;
const TOO_SLOW = "the input takes too long to check";

// Checks are synchronous and never nest, so one set of counters serves them all.
let steps = STEPS;
let untimedSteps = UNTIMED_REGEX_STEPS;
let milliseconds = TIMED_MILLISECONDS;

/** Starts the allowance of one check: an expression's evaluation, or the validation of one call's arguments. */
export function renewAllowance(): void {
  steps = STEPS;
  untimedSteps = UNTIMED_REGEX_STEPS;
  milliseconds = TIMED_MILLISECONDS;
}

export function spend(count: number): void {
  steps -= count;
  if (steps < 0) throw new LimitError("the input takes too many steps to check");
}

/** Takes a match's worst case out of the allowance, if it fits. Then the match needs no timer. */
export function affords(worstCase: number): boolean {
  const fits = worstCase <= untimedSteps;
  if (fits) untimedSteps -= worstCase;
  return fits;
}

const timer = once(() => {
  const vm = require("node:vm") as typeof import("node:vm");
  return { script: new vm.Script("work()"), context: vm.createContext({}) };
});

/** Runs work that is sure to end soon, and takes its time out of the allowance. */
export function clocked<T>(work: () => T): T {
  if (milliseconds <= 0) throw new LimitError(TOO_SLOW);
  const start = performance.now();
  try {
    return work();
  } finally {
    milliseconds -= performance.now() - start;
  }
}

/** Runs work that may be slow, and interrupts it when the check's time is used up. */
export function timed<T>(work: () => T): T {
  const { script, context } = timer();
  context.work = work;
  try {
    return clocked(() => script.runInContext(context, { timeout: Math.ceil(milliseconds) }));
  } catch (cause) {
    const isLimit = cause instanceof RangeError || codeOf(cause) === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw isLimit ? new LimitError(TOO_SLOW, { cause }) : cause;
  } finally {
    context.work = undefined;
  }
}
