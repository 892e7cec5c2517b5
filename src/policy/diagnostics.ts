import { counted, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import type { PlacedProblem } from "./jsonc.ts";
import { placeProblems } from "./place-problems.ts";
import type { Problem } from "./problem.ts";

/** A problem as a compiler would report it. */
export interface Diagnostic {
  readonly file: string;
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
  readonly message: string;
  readonly help?: string | undefined;
  /** The source line, and under it a mark at the place. */
  readonly excerpt: string;
}

const EXCERPT_MARGIN = 60;

/** Gives the problems their lines and columns, in the order of the file. */
export function diagnose<P extends PlacedProblem>(
  file: string,
  text: string,
  problems: readonly P[],
): (P & Diagnostic)[] {
  // One pass over the text serves all problems. `start` and `end` bound the line that has been reached.
  const lineEnd = /\r\n?|\n|$/g;
  let line = 0;
  let start = 0;
  let end = -1;
  return problems
    .toSorted((a, b) => a.start - b.start)
    .map((problem) => {
      while (line === 0 || (end < text.length && lineEnd.lastIndex <= problem.start)) {
        start = lineEnd.lastIndex;
        end = lineEnd.exec(text)?.index ?? text.length;
        line++;
      }
      const excerpt = excerptOf(text.slice(start, end), line, problem.start - start, problem.length);
      return { ...problem, file, line, column: problem.start - start + 1, excerpt };
    });
}

/** A long line, as in a minified file, is cut to the part around the place. */
function excerptOf(source: string, line: number, at: number, length: number): string {
  const shown = (from: number, to: number) => visible(source.slice(from, to).replaceAll("\t", "  "));
  const from = at > EXCERPT_MARGIN * 1.5 ? at - EXCERPT_MARGIN : 0;
  const markEnd = at + Math.min(length, EXCERPT_MARGIN);
  const before = `${from > 0 ? "…" : ""}${shown(from, at)}`;
  const marked = shown(at, markEnd);
  const after = `${shown(markEnd, markEnd + EXCERPT_MARGIN)}${source.length > markEnd + EXCERPT_MARGIN ? "…" : ""}`;
  const mark = " ".repeat(before.length) + "^".repeat(Math.max(1, marked.length));
  return `  ${line} | ${before}${marked}${after}\n  ${" ".repeat(String(line).length)} | ${mark}`;
}

export function formatDiagnostic({ file, line, column, message, help, excerpt }: Diagnostic, level = "error"): string {
  const advice = help === undefined ? "" : `\n  help: ${visible(help)}`;
  return `${visible(file)}:${line}:${column}: ${level}: ${visible(message)}\n${excerpt}${advice}`;
}

/** A file that does not load, with all that is wrong with it. */
export class PolicyError extends UserError {
  override name = "PolicyError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const count = counted(diagnostics.length, "error");
    super(`${diagnostics.map((diagnostic) => formatDiagnostic(diagnostic)).join("\n\n")}\n\n${count}.`);
    this.diagnostics = diagnostics;
  }
}

/** Throws a `PolicyError` if there is any problem: in the file's syntax, or in what it says. */
export function refuseProblems(
  file: string,
  text: string,
  syntax: readonly PlacedProblem[],
  meaning: readonly Problem[] = [],
): void {
  const all = [...syntax, ...placeProblems(text, meaning)];
  if (all.length > 0) throw new PolicyError(diagnose(file, text, all));
}
