import type { RE2JS } from "re2js";
import { once } from "../../core/once.ts";
import { affords, clocked, timed } from "./allowance.ts";

export type Matcher = (text: string) => boolean;

const library = once(() => (require("re2js") as typeof import("re2js")).RE2JS);

/** About how many native steps one step of re2js takes. */
const SLOWDOWN = 10;
/** Up to this many steps, starting a timer would cost more than it could save. */
const BRIEF = 1_000_000;
/** The first match reads every range of every class, which for `\pL` takes as long as a text of this length. */
const SET_UP_LENGTH = 150;
/** V8 finds a text of up to this length in linear time. */
const LONGEST_PREFIX = 250;
const KEPT_STATE_BYTES = 256 * 1024;

/** Throws if RE2 cannot read the pattern. */
export function re2Matcher(source: string): Matcher {
  let program = compile(source);
  const size = program.programSize();
  let isSetUp = false;

  function test(text: string): boolean {
    const matches = program.test(text);
    isSetUp = true;
    shedStates(program);
    return matches;
  }

  return (text) => {
    const worstCase = SLOWDOWN * size * (text.length + (isSetUp ? 0 : SET_UP_LENGTH));
    if (affords(worstCase)) return test(text);
    if (worstCase <= BRIEF) return clocked(() => test(text));
    // Linear time is still long for a large pattern on megabytes of text.
    try {
      return timed(() => test(text));
    } catch (error) {
      // The interruption may have left the program's caches half written.
      program = compile(source);
      isSetUp = false;
      throw error;
    }
  };
}

/** re2js looks for a pattern's fixed start with `indexOf`, which no timer can interrupt. An empty test hides a long one. */
function compile(source: string): RE2JS {
  const program = library().compile(source);
  return program.re2().prefix.length > LONGEST_PREFIX ? library().compile(String.raw`(?:\b|\B)${source}`) : program;
}

/** re2js would keep up to 8 MiB of states for each pattern, for good. */
function shedStates(program: RE2JS): void {
  const states = program.re2().lazyDFA;
  if (states && states.stateBudget - states.memBudget > KEPT_STATE_BYTES) states.clearCache();
}
