// A busy window has hundreds of slots, and a database reads and writes an entry whole. So all but the latest few lie in
// an entry of their own, which most calls do not touch.
import { type Address, read, type Step, write } from "../step.ts";
import { type Counter, counterAt, earlierAsOne, type Slot, UNUSED } from "./counter.ts";

const MOST_RECENT_SLOTS = 8;

export function readCounter(step: Step, address: Address, window: number | undefined): Counter {
  const counter = read<Counter>(step, address) ?? UNUSED;
  if (window === undefined) return counter;
  const { now } = step.facts;
  if (counter.earlier !== undefined && counter.earlier.until + window > now) return counter;
  return counterAt(withEarlierSlots(step, address, counter), window, now);
}

export function withEarlierSlots(step: Step, address: Address, counter: Counter): Counter {
  const { used, slots, earlier } = counter;
  if (earlier === undefined) return counter;
  // That entry expires by the window that it was written under. If the window has grown since, its uses still count.
  const before = read<readonly Slot[]>(step, earlierAddress(address)) ?? [earlierAsOne(counter)];
  return { used, slots: [...before, ...slots] };
}

export function writeCounter(step: Step, address: Address, counter: Counter, window: number | undefined): void {
  const expires = step.facts.now + (window ?? Infinity);
  if (counter.slots.length <= MOST_RECENT_SLOTS) {
    write(step, address, counter, expires);
    return;
  }
  const { used, slots } = withEarlierSlots(step, address, counter);
  const earlier = { count: slots.length - 1, until: (slots[0] as Slot).until };
  write(step, earlierAddress(address), slots.slice(0, -1), expires);
  write(step, address, { used, slots: slots.slice(-1), earlier }, expires);
}

function earlierAddress({ kind, owner, key }: Address): Address {
  return { kind, owner, key: `earlier ${key}` };
}
