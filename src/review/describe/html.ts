import { createHash } from "node:crypto";
import { inertMarkup } from "../../core/text.ts";
import { type Cell, isMark, type Page, type Section } from "./page.ts";

const STYLE = `
:root { color-scheme: light dark; --paper: light-dark(#fff, #15181d); --faint: light-dark(#59636e, #9aa4b0);
  --line: light-dark(#dde1e6, #333a44); --band: light-dark(#f4f6f8, #1f242c); }
body { font: 15px/1.45 system-ui, sans-serif; background: var(--paper); max-width: 72rem; margin: 2rem auto; padding: 0 1.5rem; }
h1 { font-size: 1.6rem; margin: 0; }
h2 { font-size: 1.1rem; margin: 1.8rem 0 .4rem; }
h1, p, td, th { overflow-wrap: break-word; }
p { margin: .3rem 0 .6rem; }
header p, tbody th div + div { color: var(--faint); }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1rem; font-size: .9rem; }
table { border-collapse: collapse; width: 100%; font-size: .9rem; }
th, td { padding: .35rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line); max-width: 34rem; }
thead th { position: sticky; top: 0; background: var(--band); vertical-align: bottom; }
tbody th { max-width: 20rem; }
tbody th div + div { font-weight: normal; }
td { min-width: 8rem; }
td div + div { margin-top: .2rem; }
tbody tr:hover { background: var(--band); }
.grid { width: auto; }
.grid td, .grid thead th + th { text-align: center; min-width: 3.5rem; max-width: 11rem; border-left: 1px solid var(--line); }
.grid td, .grid tbody th { padding-block: .2rem; }
.yes { background: light-dark(#dcf5e3, #17391f); }
.approval { background: light-dark(#fdf0c8, #453611); }
.no { color: var(--faint); }
`;

function cellOf(cell: Cell, index: number): string {
  if (isMark(cell)) return `<td class="${cell.mark}">${cell.mark === "no" ? "–" : cell.mark}</td>`;
  const content =
    typeof cell === "string" ? inertMarkup(cell) : cell.map((line) => `<div>${inertMarkup(line)}</div>`).join("");
  return index === 0 ? `<th scope="row">${content}</th>` : `<td>${content}</td>`;
}

function sectionOf({ title, text, columns = [], rows = [], isGrid }: Section, index: number): string {
  const table = `<table${isGrid ? ' class="grid"' : ""}>
<thead><tr>${columns.map((name) => `<th scope="col">${inertMarkup(name)}</th>`).join("")}</tr></thead>
<tbody>
${rows.map((cells) => `<tr>${cells.map(cellOf).join("")}</tr>`).join("\n")}
</tbody></table>`;
  return `<h2 id="s${index}">${title}</h2>\n${text ? `<p>${inertMarkup(text)}</p>` : ""}${rows.length > 0 ? table : ""}`;
}

/** One file with no script, which may load nothing but its own style. */
export function pageAsHtml({ title, summary, sections }: Page): string {
  const styleHash = createHash("sha256").update(STYLE).digest("base64");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${inertMarkup(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<h1>${inertMarkup(title)}</h1>
<p>${summary}</p>
<nav>${sections.map((section, index) => `<a href="#s${index}">${section.title}</a>`).join("")}</nav>
</header>
<main>
${sections.map(sectionOf).join("\n")}
</main>
</body>
</html>`;
}
