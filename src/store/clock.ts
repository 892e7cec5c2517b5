/** The store's time, with the machine's reading that it was taken at. */
export interface ClockMark {
  readonly now: number;
  readonly reading: number;
}

/** Time never runs backwards, so nothing expired revives. Nor does it stand still, so nothing stays valid for longer. */
export function advanceClock(mark: ClockMark, reading: number): ClockMark {
  if (reading === mark.reading) return mark;
  return { now: reading >= mark.now ? reading : mark.now + Math.max(0, reading - mark.reading), reading };
}
