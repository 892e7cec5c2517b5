import type { ChalkInstance } from "chalk";
import { visible } from "../../core/text.ts";
import { type Cell, isMark, type Page, type Section } from "./page.ts";

const linesOf = (cell: Cell = ""): string[] =>
  isMark(cell) ? [cell.mark] : [cell].flat().filter(Boolean).map(visible);

function gridLines({ columns = [], rows = [] }: Section, colour: ChalkInstance): string[] {
  if (rows.length === 0) return [];
  const paints = { yes: colour.green, approval: colour.yellow, no: colour.dim };
  const all = [columns, ...rows];
  const widths = columns.map((_, at) =>
    all.reduce((widest, row) => Math.max(widest, linesOf(row[at]).join().length), 0),
  );
  const shown = (cell: Cell, at: number) => {
    const width = at === columns.length - 1 ? 0 : (widths[at] ?? 0);
    const text = linesOf(cell).join().padEnd(width);
    return isMark(cell) ? paints[cell.mark](text) : text;
  };
  return all.map((row) => `  ${row.map(shown).join("  ")}`);
}

/** Long sentences do not fit in columns, so each row becomes a heading with its other cells under it. */
function recordLines({ columns = [], rows = [] }: Section, colour: ChalkInstance): string[] {
  const width = Math.max(...columns.slice(1).map((name) => name.length));
  return rows.flatMap(([first, ...cells]) => {
    const [name = "", ...about] = linesOf(first);
    const labelled = cells.flatMap((cell, at) =>
      linesOf(cell).map(
        (line, index) => `    ${colour.dim((index === 0 ? (columns[at + 1] ?? "") : "").padEnd(width))}  ${line}`,
      ),
    );
    return [`  ${[colour.bold(name), ...about].join("  ")}`, ...labelled];
  });
}

export function pageAsText({ title, summary, sections }: Page, colour: ChalkInstance): string {
  const blocks = sections.map((section) =>
    [
      colour.bold.underline(section.title),
      ...linesOf(section.text).map((line) => `  ${line}`),
      ...(section.isGrid ? gridLines : recordLines)(section, colour),
    ].join("\n"),
  );
  return [`${colour.bold(visible(title))}\n${summary}`, ...blocks].join("\n\n");
}
