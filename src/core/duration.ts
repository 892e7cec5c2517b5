const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

export const DAY = UNITS.d;
/** A longer delay overflows Node's timers, which then fire at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;
export const DURATION = /^(?:\d{1,5}(?:\.\d{1,3})?(?:ms|s|m|h|d))+$/;

/** Milliseconds in a text that matches `DURATION`, such as `1h30m`. */
export function parseDuration(text: string): number {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(PART)) total += Number(amount) * UNITS[unit as keyof typeof UNITS];
  return Math.round(total);
}

/** The two largest units of a duration, such as `1h30m`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < UNITS.s) return `${Math.max(0, Math.round(milliseconds))}ms`;
  const parts: string[] = [];
  let rest = Math.ceil(milliseconds / UNITS.s) * UNITS.s;
  for (const [unit, size] of Object.entries(UNITS)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`);
    rest %= size;
  }
  return parts.slice(0, 2).join("");
}

let lastTime = { milliseconds: Number.NaN, text: "" };

/** Remembers its last answer, since a batch of requests asks for the same time over and over. */
export function isoTime(milliseconds: number): string {
  if (milliseconds !== lastTime.milliseconds) lastTime = { milliseconds, text: new Date(milliseconds).toISOString() };
  return lastTime.text;
}
