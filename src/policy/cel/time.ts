// The library reads times with `new Date(text)`, which takes almost any text and depends on the machine's time zone.
import { DAY } from "../../core/duration.ts";
import { kindOf } from "./values.ts";

const NANOS = 1_000_000_000n;
const MINUTE = 60_000;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/i;
const OFFSET = /^([+-]?)(\d\d):(\d\d)(?::(\d\d))?$/;
const DURATION = /^[+-]?(?:(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})(?:ns|us|µs|ms|s|m|h)){1,6}$/;

/** From RFC 3339 text, or seconds since 1970. */
export function timestampOf(value: unknown): Date {
  if (value instanceof Date) return value;
  const time = new Date(typeof value === "number" ? value * 1000 : parseTime(value));
  if (isInRange(time)) return time;
  throw new Error("a timestamp is written like 2030-01-31T09:00:00Z, with its zone, or is seconds since 1970");
}

/** The library lets a sum run on into a time that is neither before nor after any other. */
export function isInRange(time: Date): boolean {
  const year = time.getUTCFullYear();
  return year >= 1 && year <= 9999;
}

interface Duration {
  readonly seconds: bigint;
  readonly nanos: number;
}

/** The library is a second out when a negative duration has a fraction. */
export function sumOfDurations(a: Duration, sign: 1n | -1n, b: Duration): Duration {
  const nanosOf = ({ seconds, nanos }: Duration) => seconds * NANOS + BigInt(nanos);
  const total = nanosOf(a) + sign * nanosOf(b);
  return Reflect.construct(a.constructor, [total / NANOS, Number(total % NANOS)]);
}

function parseTime(value: unknown): number {
  const [text, date] = (typeof value === "string" && RFC_3339.exec(value)) || [];
  // `Date` would read February 31 as a day in March.
  return text && date && new Date(date).toJSON()?.startsWith(date) ? Date.parse(text) : Number.NaN;
}

/** The library would read "h" as no time at all, and takes minutes to refuse a long run of digits. */
export function durationText(value: unknown): string {
  if (typeof value === "string" && DURATION.test(value)) return value;
  throw new Error("a duration is written like 90s or 1h30m, and its largest unit is h");
}

/** The time whose parts in UTC are what a clock in that zone shows. */
export function wallClock(time: unknown, zone: unknown): Date {
  if (typeof zone !== "string") throw new Error(`a ${kindOf(zone)} is not a time zone`);
  const at = timestampIn(time);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(zone) ?? OFFSET.exec(offsetIn(zone, at)) ?? [];
  const offset = (Number(hours) * 60 + Number(minutes)) * MINUTE + Number(seconds) * 1000;
  return new Date(at.getTime() + (sign === "-" ? -offset : offset));
}

export function dayOfYear(time: unknown): number {
  const at = timestampIn(time);
  return (at.getTime() - new Date(at).setUTCMonth(0, 1)) / DAY;
}

function timestampIn(value: unknown): Date {
  if (value instanceof Date) return value;
  throw new Error(`a ${kindOf(value)} is not a timestamp`);
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** Such as `+02:00`. It may be empty for UTC. */
function offsetIn(timeZone: string, time: Date): string {
  const key = timeZone.toLowerCase();
  const format = formats.get(key) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(key, format);
  return format.format(time).split("GMT")[1] ?? "";
}
