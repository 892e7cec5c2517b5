/** Prints rows of `{column: value}` as a Markdown table. */
export function report(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cells = [columns, ...rows.map((row) => columns.map((column) => String(row[column] ?? "")))];
  const widths = columns.map((_, index) => Math.max(...cells.map((line) => line[index].length)));
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`\n### ${title}\n`);
  for (const line of cells.toSpliced(1, 0, rule)) {
    console.log(`| ${line.map((cell, index) => cell.padEnd(widths[index])).join(" | ")} |`);
  }
}

/** Three significant digits: more would be noise. */
export const figure = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
export const perSecond = (count, milliseconds) => figure((count / milliseconds) * 1000);
export const times = (ratio) => `${ratio.toFixed(2)}x`;

/** The `Target` and `Result` columns of a row. */
export const atLeast = (value, target, unit = "x") => judged(value >= target, `≥ ${target}${unit}`);
export const atMost = (value, target, unit = "x") => judged(value <= target, `≤ ${target}${unit}`);

export const judged = (met, target) => ({ Target: target, Result: met ? "pass" : "MISS" });
