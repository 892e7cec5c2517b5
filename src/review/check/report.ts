import { isAbsolute, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../../package.json";
import { counted, visible } from "../../core/text.ts";
import { formatDiagnostic } from "../../policy/diagnostics.ts";
import type { CheckReport, PlacedWarning } from "./check.ts";
import { WARNINGS } from "./warning.ts";

/** The entry of `accept` that would accept a warning. */
function acceptance({ warning, at }: PlacedWarning) {
  return warning === "unused-accept" ? undefined : { warning, at, reason: "…" };
}

function withLevels({ warnings, notes }: CheckReport) {
  return [
    ...warnings.map((each) => ({ ...each, level: "warning" })),
    ...notes.map((each) => ({ ...each, level: "note" })),
  ];
}

export function checkText(report: CheckReport): string {
  const { warnings, notes, accepted } = report;
  const blocks = withLevels(report).map((each) => {
    const entry = acceptance(each);
    const offer = entry ? `\n  or add to "accept": ${visible(JSON.stringify(entry))}` : "";
    return formatDiagnostic({ ...each, message: `${each.message} [${each.warning}]` }, each.level) + offer;
  });
  const count = warnings.length === 0 ? "No warnings" : counted(warnings.length, "warning");
  const noted = notes.length > 0 ? ` ${counted(notes.length, "note")} about this machine.` : "";
  return [...blocks, `${count}${accepted.length > 0 ? `, and ${accepted.length} accepted` : ""}.${noted}`].join("\n\n");
}

export function checkJson({ warnings, notes, accepted }: CheckReport) {
  const plain = ({ warning, at, message, help, file, line, column, reason }: PlacedWarning) => {
    return { warning, at, message, help, file, line, column, reason };
  };
  const acceptable = (each: PlacedWarning) => ({ ...plain(each), accept: acceptance(each) });
  return {
    version: 1,
    warnings: warnings.map(acceptable),
    notes: notes.map(acceptable),
    accepted: accepted.map(plain),
  };
}

/** SARIF 2.1.0. Accepted warnings are left out, since code review tools show suppressed results like any other. */
export function checkSarif(report: CheckReport) {
  const rules = Object.entries(WARNINGS).map(([id, text]) => ({ id, shortDescription: { text } }));
  const results = withLevels(report).map(({ warning, level, at, message, help, file, line, column }) => ({
    ruleId: warning,
    level,
    // In a SARIF message, square brackets make a link.
    message: { text: visible(`${message}. ${help}`).replace(/[[\]\\]/g, "\\$&") },
    locations: [
      {
        physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line, startColumn: column } },
      },
    ],
    partialFingerprints: { "subject/v1": `${warning} ${at}` },
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "Remit", version, rules } }, columnKind: "utf16CodeUnits", results }],
  };
}

function uriOf(file: string): string {
  const path = relative(process.cwd(), file);
  const isOutside = isAbsolute(path) || path.split(sep)[0] === "..";
  return isOutside ? pathToFileURL(file).href : path.split(sep).map(encodeURIComponent).join("/");
}
