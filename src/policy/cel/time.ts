import { spend } from "../regex/allowance.ts";
import { type Overload, type Overloads, overload } from "./overload.ts";
import { Duration, fail } from "./values.ts";

const UNITS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1, us: 1e-3, ns: 1e-6 };
const DAY = 24 * UNITS.h;
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(h|ms|m|s|us|ns)/g;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)$/i;

export function timestampAt(milliseconds: number): Date {
  const date = new Date(milliseconds);
  return Number.isNaN(+date) ? fail("a timestamp is out of range") : date;
}

function readTimestamp(text: string): Date {
  spend(20);
  const day = RFC_3339.exec(text)?.[1];
  // Date would read 30 February as a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) fail("a timestamp must look like 2030-01-31T09:00:00Z");
  return timestampAt(Date.parse(text));
}

function readDuration(text: string): Duration {
  spend(20);
  const unsigned = text.replace(/^[+-]/, "");
  if (!unsigned || text.length > 64 || unsigned.replace(DURATION_PART, "")) {
    fail("a duration must look like 1h30m, in the units h, m, s, ms, us and ns");
  }
  let total = 0;
  for (const [, count, unit] of unsigned.matchAll(DURATION_PART)) total += Number(count) * UNITS[unit as "h"];
  return new Duration(text.startsWith("-") ? -total : total);
}

const zoneFormats = new Map<string, Intl.DateTimeFormat>();

function offsetIn(zone: string, date: Date): string {
  spend(zoneFormats.has(zone) ? 200 : 20_000);
  const format = zoneFormats.get(zone) ?? new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
  // A zone may come from a request, in any letter case.
  if (zoneFormats.size < 64) zoneFormats.set(zone, format);
  return format.format(date).split("GMT")[1] || "+00:00";
}

/** The date whose UTC fields are what a clock in `zone` shows. */
function onClock(date: Date, zone: string): Date {
  const offset = /^[+-]\d\d:\d\d$/.test(zone) ? zone : offsetIn(zone, date);
  const [hours = 0, minutes = 0, seconds = 0] = offset.slice(1).split(":").map(Number);
  const shift = hours * UNITS.h + minutes * UNITS.m + seconds * UNITS.s;
  return timestampAt(+date + (offset.startsWith("+") ? shift : -shift));
}

function part(read: (date: Date) => number, unit?: number): Overload[] {
  return [
    overload(["timestamp"], "number", read),
    overload(["timestamp", "string"], "number", (date, zone) => read(onClock(date, zone))),
    ...(unit ? [overload(["duration"], "number", (duration) => Math.trunc(+duration / unit))] : []),
  ];
}

export const TIME_FUNCTIONS: Overloads = {
  timestamp: [
    overload(["string"], "timestamp", readTimestamp),
    overload(["number"], "timestamp", (seconds) => timestampAt(seconds * 1000)),
    overload(["timestamp"], "timestamp", (date) => date),
  ],
  duration: [overload(["string"], "duration", readDuration)],
  getFullYear: part((date) => date.getUTCFullYear()),
  getMonth: part((date) => date.getUTCMonth()),
  getDate: part((date) => date.getUTCDate()),
  getDayOfMonth: part((date) => date.getUTCDate() - 1),
  getDayOfWeek: part((date) => date.getUTCDay()),
  getDayOfYear: part((date) => (+date - new Date(date).setUTCMonth(0, 1)) / DAY),
  getHours: part((date) => date.getUTCHours(), UNITS.h),
  getMinutes: part((date) => date.getUTCMinutes(), UNITS.m),
  getSeconds: part((date) => date.getUTCSeconds(), UNITS.s),
  getMilliseconds: part((date) => date.getUTCMilliseconds(), UNITS.ms),
};
