import { visible } from "../../core/text.ts";
import { type Cell, isMark, type Page, type Section } from "./page.ts";

/** All that could start markup, a link or a mention. An underscore inside a word starts none. */
const MARKUP = /[\\`*[\]|~$#@!]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi;

function inert(text: string): string {
  return visible(text).replace(MARKUP, "\\$&").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function row(cells: readonly Cell[]): string {
  return `| ${cells.map((cell) => (isMark(cell) ? cell.mark : [cell].flat().map(inert).join("<br>"))).join(" | ")} |`;
}

function blocksOf({ title, text, columns = [], rows = [] }: Section): string[] {
  const table = [row(columns), `|${"---|".repeat(columns.length)}`, ...rows.map(row)].join("\n");
  return [`## ${title}`, ...(text ? [inert(text)] : []), ...(rows.length > 0 ? [table] : [])];
}

export function pageAsMarkdown({ title, summary, sections }: Page): string {
  return [`# ${inert(title)}`, summary, ...sections.flatMap(blocksOf)].join("\n\n");
}
