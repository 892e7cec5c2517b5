import { formatDuration } from "../../../core/duration.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import type { Caller } from "../../../core/request.ts";
import { shorten, visibleLines } from "../../../core/text.ts";
import { type Child, el, fill } from "./dom.ts";

/** A longer value is still shown whole, but without colours, which take an element each. */
const LONGEST_COLOURED = 50_000;
const STRING = /("(?:[^"\\]|\\.)*")/;
const ESCAPE = /(\\u[\da-f]{4}|\\.)/;

/** A value in full, as JSON, so that its type and its ends are plain. Escapes stand out from the text around them. */
function jsonView(value: Json): HTMLElement {
  const text = visibleLines(JSON.stringify(value, null, 2));
  if (text.length > LONGEST_COLOURED) return el("code", {}, new Text(text));
  return fill(
    el("code"),
    text.split(STRING).map((piece, index) => (index % 2 ? stringView(piece) : new Text(piece))),
  );
}

function stringView(literal: string): HTMLElement {
  const pieces = literal.split(ESCAPE).map((piece, index) => {
    if (index % 2 === 0 || /^\\["\\]/.test(piece)) return piece;
    return el(piece === "\\n" ? "mark.newline" : "mark", {}, piece);
  });
  return fill(el("bdi.string", { dir: "ltr" }), pieces);
}

/** Each member that is present. A name that could pass for something else is quoted. */
export function fieldsView(fields: JsonObject): HTMLElement {
  const rows = Object.entries(fields).flatMap(([name, value]): Child[] => {
    if (value === undefined) return [];
    return [el("dt", {}, /^[\w.-]+$/.test(name) ? name : jsonView(name)), el("dd", {}, jsonView(value))];
  });
  return rows.length > 0 ? fill(el("dl.fields"), rows) : el("p.faint", {}, "None");
}

export function targetView(target: JsonObject | undefined): Child {
  return target && Object.keys(target).length > 0 && el("code.faint", {}, shorten(JSON.stringify(target), 300));
}

export function callerView({ id = "Unnamed caller", tenant }: Caller): HTMLElement {
  return el("span.caller", {}, el("bdi", {}, id), tenant !== undefined && el("bdi.tenant", {}, tenant));
}

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

export function timeView(dateTime: string): HTMLElement {
  const date = new Date(dateTime);
  const format = date.toDateString() === new Date().toDateString() ? TIME : DATE_AND_TIME;
  return el("time.faint", { dateTime, title: dateTime }, format.format(date));
}

export type Tone = "good" | "bad" | "waiting" | "plain";
export type Label = readonly [text: string, tone: Tone];

export function badge([text, tone]: Label): HTMLElement {
  return el(`span.badge.${tone}`, {}, text);
}

export function timeLeft(expires: string, now: number): string {
  const left = Date.parse(expires) - now;
  return left > 0 ? `${formatDuration(Math.max(left, 1000)).replace(/(?<=[a-z])(?=\d)/, " ")} left` : "Expired";
}
