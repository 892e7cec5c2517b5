import { add, type Decimal, subtract } from "../decimal.ts";

export type Usage = {
  readonly calls: number;
  readonly turns: number;
  readonly retries: number;
  readonly cost: Decimal;
};

/** What was used between `from` and `until`. It leaves the window as a whole, by its later end. */
export type Slot = { readonly from: number; readonly until: number; readonly used: Usage };

export type Counter = {
  readonly used: Usage;
  readonly slots: readonly Slot[];
  /** Slots before these, which count in `used` and are stored apart: how many, and when the first of them ends. */
  readonly earlier?: { readonly count: number; readonly until: number } | undefined;
};

export const NOTHING: Usage = { calls: 0, turns: 0, retries: 0, cost: 0 };
export const UNUSED: Counter = { used: NOTHING, slots: [] };

// Past this many live slots, uses that lie close together share one. That bounds a counter's size, and can only make
// a use free up late, by at most one part of the window.
const EXACT_SLOTS = 128;
const PARTS_PER_WINDOW = 256;

function plus(a: Usage, b: Usage): Usage {
  return {
    calls: a.calls + b.calls,
    turns: a.turns + b.turns,
    retries: a.retries + b.retries,
    cost: add(a.cost, b.cost),
  };
}

function minus(a: Usage, b: Usage): Usage {
  const cost = subtract(a.cost, b.cost);
  return { calls: a.calls - b.calls, turns: a.turns - b.turns, retries: a.retries - b.retries, cost };
}

/** All that a counter holds beside its own slots, as one slot that ends when the first of those begins. */
export function earlierAsOne({ used, slots }: Counter): Slot {
  const { from } = slots[0] as Slot;
  return { from, until: from, used: slots.reduce((rest, slot) => minus(rest, slot.used), used) };
}

/** A counter that has all of its slots, without what has left the window. */
export function counterAt(counter: Counter, window: number, now: number): Counter {
  let { used } = counter;
  let gone = 0;
  for (const slot of counter.slots) {
    if (slot.until + window > now) break;
    used = minus(used, slot.used);
    gone++;
  }
  return gone === 0 ? counter : { used, slots: counter.slots.slice(gone) };
}

export function counted(counter: Counter, use: Usage, window: number | undefined, now: number): Counter {
  const { used, slots, earlier } = counter;
  if (window === undefined) return { used: plus(used, use), slots };
  const last = slots.at(-1);
  const isCrowded = slots.length + (earlier?.count ?? 0) >= EXACT_SLOTS;
  const shares =
    last !== undefined && (last.until >= now || (isCrowded && now - last.from < window / PARTS_PER_WINDOW));
  return {
    used: plus(used, use),
    slots: shares
      ? slots.with(-1, { from: last.from, until: Math.max(now, last.until), used: plus(last.used, use) })
      : [...slots, { from: now, until: now, used: use }],
    earlier,
  };
}

/** For a counter that has all of its slots: the time at which enough will have left the window for `fits` to hold. */
export function freesAt(counter: Counter, window: number, fits: (used: Usage) => boolean): number | undefined {
  let { used } = counter;
  for (const slot of counter.slots) {
    used = minus(used, slot.used);
    if (fits(used)) return slot.until + window;
  }
  return undefined;
}
