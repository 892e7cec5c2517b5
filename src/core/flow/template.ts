import { once } from "../once.ts";
import type { Ledger } from "./ledger.ts";
import { hasLetterOrDigit } from "./words.ts";

/** The built-in kind for a value that fills in a form which the user quoted, such as `"Invoice for {customer}"`. */
export const TEMPLATE = "template";

const LONGEST_OPENING = 60;
const LONGEST_BLANK = 80;
const QUOTED_FORM = once(
  () => /(?<![\p{L}\p{N}])["'“‘`]([^"'“”‘’`{}<>\n]{1,59} )(?:\{[\w -]{1,40}\}|<[\w -]{1,40}>)["'”’`]/gu,
);

export function rememberTemplates(ledger: Ledger, text: string): void {
  for (const [, opening = ""] of text.matchAll(QUOTED_FORM())) {
    if (hasLetterOrDigit(opening)) ledger.put(ledger.hash(TEMPLATE, opening), true);
  }
}

/** The user's words must open `text`. The blank after them is the model's to fill, with one short line. */
export function fitsTemplate(ledger: Ledger, text: string): boolean {
  if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(text)) return false;
  return [...text.slice(0, LONGEST_OPENING).matchAll(/ /g)].some(({ index }) => {
    const blank = text.length - index - 1;
    if (blank === 0 || blank > LONGEST_BLANK) return false;
    return ledger.get(ledger.hash(TEMPLATE, text.slice(0, index + 1))) !== undefined;
  });
}
