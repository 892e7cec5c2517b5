import type { Json } from "./json.ts";
import { once } from "./once.ts";

// Unicode's tables are slow to load, and plain ASCII needs none of them.
const invisible = once(() => /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu);

export function isPlainAscii(text: string): boolean {
  return !/[^ -~]/.test(text);
}

/** Writes control, direction-changing and zero-width characters as JSON escapes, so that text cannot act on its reader. */
export function visible(text: string): string {
  if (isPlainAscii(text)) return text;
  return text.replace(invisible(), (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A value as a message may show it: quoted, short and inert. */
export function quote(value: Json): string {
  return visible(shorten(JSON.stringify(typeof value === "string" ? shorten(value, 200) : value), 210));
}

/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
