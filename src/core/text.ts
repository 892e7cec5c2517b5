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

/** `visible`, for a text whose line breaks are to stay. */
export function visibleLines(text: string): string {
  return text.split("\n").map(visible).join("\n");
}

/** `visible`, for HTML or XML. */
export function inertMarkup(text: string): string {
  return visible(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A value as a message may show it: quoted, short and inert. */
export function quote(value: Json): string {
  return visible(shorten(JSON.stringify(typeof value === "string" ? shorten(value, 200) : value), 210));
}

const lastThreeDigits = once(() => Array.from({ length: 1000 }, (_, count) => `${1000 + count}`.slice(1)));

/**
 * Writes `prefix` and a number that mostly rises. Converting each whole would be slower, and V8 would keep its text
 * until long after it is used.
 */
export function numbering(prefix: string): (count: number) => string {
  let thousands = 0;
  let start = prefix;
  return (count) => {
    if (count < 1000) return prefix + count;
    if (thousands !== Math.floor(count / 1000)) {
      thousands = Math.floor(count / 1000);
      start = [prefix, thousands].join("");
    }
    return start + lastThreeDigits()[count % 1000];
  };
}

/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b, and 3 more`. */
export function firstFew<Item>(items: readonly Item[], most: number, show: (item: Item) => string = String): string {
  const shown = items.slice(0, most).map(show).join(", ");
  return items.length > most ? `${shown}, and ${items.length - most} more` : shown;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}
