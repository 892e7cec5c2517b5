// What one word that starts with a dash may mean to a program. The words around it are not looked at.
import { ANYTHING, type Field, isSingle, UNKNOWN } from "../field.ts";
import { limit } from "../limits.ts";
import type { Program } from "../programs/program.ts";
import { type Flag, flagsOf, flagsStarting } from "../programs/table.ts";

const LONGEST_CLUSTER = 64;

export type Meaning =
  /** A flag in the table, with the value that is attached to it. */
  | { readonly kind: "listed"; readonly flag: Flag; readonly value: Field | undefined }
  /** Many programs take the start of a long flag for the whole. It may also be a flag of its own. */
  | { readonly kind: "shortened"; readonly flag: Flag; readonly value: Field | undefined }
  | { readonly kind: "unlisted"; readonly name: string; readonly value: Field | undefined }
  /** A cluster as one flag, for programs whose long flags have one dash. */
  | { readonly kind: "whole"; readonly name: string; readonly value: Field | undefined }
  /** The rest of a cluster, which a letter that the table lacks could take as its value. */
  | { readonly kind: "rest"; readonly value: Field }
  /** Which flags the word holds is not known. */
  | { readonly kind: "unsure" };

const UNSURE: Meaning = { kind: "unsure" };

export function meaningsOf(word: Field, row: Program): Meaning[] {
  const meanings = meaningsOfText(word.text, row);
  return isSingle(word) ? meanings : [UNSURE, ...meanings];
}

function meaningsOfText(text: string, row: Program): Meaning[] {
  const cut = text.includes("=") ? text.indexOf("=") : text.length;
  const isOneFlag = row.syntax === "words";
  const name = text.slice(isOneFlag && text.startsWith("--") ? 1 : 0, cut);
  const value = cut < text.length ? { text: text.slice(cut + 1) } : undefined;
  if (row.syntax === "loose") {
    const long = name.replace(value ? /^-+(no-)*/ : /^-+/, "--");
    if (long.length > 3 && flagsStarting(long, row).length > 0) return longFlag(long, value, row);
  }
  const isLong = isOneFlag || name.startsWith("--") || (name.length !== 2 && flagsOf(row).has(name));
  if (isLong) return longFlag(name, value, row);
  return name.length > 2 ? [{ kind: "whole", name, value }, ...cluster(text, row)] : cluster(text, row);
}

function longFlag(name: string, value: Field | undefined, row: Program): Meaning[] {
  const flag = flagsOf(row).get(name);
  if (flag) return [{ kind: "listed", flag, value }];
  const meant = name.startsWith("--") ? flagsStarting(name, row) : [];
  return [
    ...(name.includes(UNKNOWN) ? [UNSURE] : []),
    ...meant.map((flag): Meaning => ({ kind: "shortened", flag, value })),
    { kind: "unlisted", name, value },
  ];
}

function cluster(text: string, row: Program): Meaning[] {
  const meanings: Meaning[] = [];
  for (let at = 1; at < text.length; at++) {
    const letter = text.charAt(at);
    const flag = flagsOf(row).get(`-${letter}`);
    const rest = { text: text.slice(at + 1) };
    if (letter === UNKNOWN) meanings.push(UNSURE);
    if (!flag && at > 1 && /\W/.test(letter)) break;
    if (!flag && at <= LONGEST_CLUSTER && /^\w./s.test(rest.text)) meanings.push({ kind: "rest", value: rest });
    if (at === LONGEST_CLUSTER) meanings.push({ kind: "rest", value: ANYTHING });
    if (flag) meanings.push({ kind: "listed", flag, value: flag.role && rest.text !== "" ? rest : undefined });
    else meanings.push({ kind: "unlisted", name: `-${letter}`, value: /^\W/.test(rest.text) ? rest : undefined });
    if (flag?.role) break;
    limit(at, "words");
  }
  return meanings;
}
