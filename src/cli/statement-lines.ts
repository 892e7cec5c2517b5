import type { ChalkInstance } from "chalk";
import type { Statement } from "../core/approval/action.ts";
import { digestOf } from "../core/approval/token.ts";
import { formatDuration } from "../core/duration.ts";
import { visible } from "../core/text.ts";

/** Everything that a signature covers, in full. Each value is JSON, so none can pass itself off as another line. */
export function statementLines(statement: Statement, now: number, colour: ChalkInstance): string[] {
  const { id, tool, arguments: args, caller, run, cwd, why, expires, policy, sealed } = statement;
  const row = (label: string, text: string) => `  ${colour.dim(label.padEnd(10))} ${text}`;
  const json = (label: string, value: unknown) =>
    value === undefined ? [] : row(label, visible(JSON.stringify(value)));
  const argumentLines = JSON.stringify(args, null, 2).split("\n").map(visible);
  return [
    json("action", id),
    row("tool", colour.bold(visible(JSON.stringify(tool)))),
    argumentLines.map((line, index) => row(index === 0 ? "arguments" : "", colour.bold(line))),
    json("caller", caller),
    json("run", run),
    json("cwd", cwd),
    json("why", why),
    row("expires", `${visible(expires)} (in ${formatDuration(Date.parse(expires) - now)})`),
    json("policy", policy),
    json("sealed", sealed),
    row("digest", digestOf(statement)),
  ].flat();
}
