import { once } from "../once.ts";

/** A word, or the white space or one punctuation mark beside it. */
export interface Token {
  readonly text: string;
  readonly isWord: boolean;
}

const SPACE = /(\s+|[，。、；：！？「」（）])/;
// A pattern with Unicode classes is slow to make, and most processes need none.
const OPENING = once(() => /["'`<([{*¿¡#@\p{Pi}\p{Sc}„]/u);
const CLOSING = once(() => /["'`>)\]}*.,;:!?…\p{Pf}“]/u);
const SOLID = once(() => /[\p{L}\p{N}]/u);

export function hasLetterOrDigit(text: string): boolean {
  return SOLID().test(text);
}

/** Without hidden characters and look-alike forms. Piles of accents are cut, since sorting one takes quadratic time. */
export function plainForm(text: string): string {
  const shown = text.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  return shown.replace(/([\p{M}\uff9e\uff9f]{16})[\p{M}\uff9e\uff9f]+/gu, "$1").normalize("NFKC");
}

/** Where `text` starts and ends once the marks around it are left off. */
export function innerSpan(text: string, opening: RegExp, closing: RegExp): [start: number, end: number] {
  let start = 0;
  let end = text.length;
  while (start < end && opening.test(text.charAt(start))) start++;
  while (start < end && closing.test(text.charAt(end - 1))) end--;
  return [start, end];
}

/**
 * Only white space parts two words, so no piece of an address, a path or a number is a word. The quotes, brackets and
 * sentence marks around a word, and a closing `'s`, are tokens of their own.
 */
export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  const addMarks = (marks: Iterable<string>) => {
    for (const mark of marks) tokens.push({ text: mark, isWord: false });
  };
  for (const [index, piece] of text.replaceAll("\r\n", "\n").split(SPACE).entries()) {
    if (index % 2 === 1) addMarks([piece]);
    else if (hasLetterOrDigit(piece)) {
      const [start, end] = innerSpan(piece, OPENING(), CLOSING());
      const word = piece.slice(start, end).replace(/(?<=.)['’]s$/, "");
      addMarks(piece.slice(0, start));
      tokens.push({ text: word, isWord: true });
      addMarks(piece.slice(start + word.length));
    } else if (piece !== "") tokens.push({ text: piece, isWord: true });
  }
  return tokens;
}
