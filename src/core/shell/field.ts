/**
 * Marks for what a word holds besides known text. They are Unicode noncharacters, which a line may not contain.
 * The first two stay in a field's text; the others last only while a word is expanded.
 */
export const UNKNOWN = "\uFDD0";
export const NUMBER = "\uFDD1";
/** Unknown text that Bash will split into words. */
export const WORDS = "\uFDD2";
/** The end of one field. */
export const BREAK = "\uFDD3";
/** Quotes stood here, so the field stays even if it is empty. */
export const QUOTES = "\uFDD4";

/** One argument, as the program will get it. */
export interface Field {
  readonly text: string;
  /** Set if Bash will replace it with the file names that match this pattern. A backslash quotes. */
  readonly glob?: string;
  /** It may turn out to be several arguments, or none. */
  readonly many?: true;
}

export const SOMETHING: Field = { text: UNKNOWN };
export const ANYTHING: Field = { text: UNKNOWN, many: true };

export function hasUnknown(text: string): boolean {
  return text.includes(UNKNOWN) || text.includes(NUMBER);
}

/** The field's text, if the program will get just that. */
export function exact(field: Field | undefined): string | undefined {
  return field && field.glob === undefined && !hasUnknown(field.text) ? field.text : undefined;
}

/** Puts a backslash before each character that expansion would otherwise act on. */
export function protect(text: string): string {
  return text.replace(/[\\*?[\]{},.~\uFDD2-\uFDD4]/g, "\\$&");
}

export function unprotect(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

/** Whether the field is sure to be one argument. */
export function isSingle({ many, glob }: Field): boolean {
  return !many && glob === undefined;
}
