import type { Json } from "../core/json.ts";
import { counted, shorten, visible } from "../core/text.ts";
import type { Offer } from "../sources/offers.ts";
import type { Changes } from "../sources/sync.ts";
import { colours, print, warn } from "./output.ts";

export type SourceReport = Changes & {
  readonly name: string;
  readonly error: string | undefined;
  readonly tools: number;
  readonly skipped: Readonly<Record<string, string>>;
};

/** A large API has a thousand tools. Changes are always shown in full, since they are what needs review. */
const MOST_LINES = 40;

export async function printSyncReport(sources: readonly SourceReport[], offers: readonly Offer[], offerAll: boolean) {
  const colour = await colours();
  for (const { name, error, tools, changed, gone, skipped, new: added } of sources) {
    if (error !== undefined) {
      warn(`${visible(name)}: failed: ${error.split("\n").map(visible).join("\n  | ")}`);
      continue;
    }
    const counts = `${added.length} new, ${changed.length} changed, ${gone.length} gone`;
    print(`${colour.bold(visible(name))}: ${counted(tools, "tool")} (${counts})`);
    printSome(added.map((tool) => `  ${colour.green("new")}      ${visible(tool)}`));
    for (const { tool, differences } of changed) {
      print(`  ${colour.yellow("changed")}  ${visible(tool)}`);
      for (const { at, was, now } of differences) print(visible(`    ${at}: ${shown(was)} -> ${shown(now)}`));
    }
    for (const tool of gone) print(`  ${colour.red("gone")}     ${visible(tool)}`);
    printSome(Object.entries(skipped).map(([tool, why]) => visible(`  skipped  ${tool}: ${why}`)));
  }
  if (offers.length === 0) return;
  print('\nThese tools are absent until "tools" names them and a grant gives them.');
  print("Each class is a suggestion from the source's own hints. Check it.\n");
  const lines = offers.map(({ name, entry, hint }) => {
    const members = Object.entries(entry).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
    return visible(`  ${JSON.stringify(name)}: { ${members.join(", ")} }, // ${hint}`);
  });
  printSome(lines, offerAll ? Infinity : MOST_LINES, " (narrow them with --find TEXT)");
  print();
}

function printSome(lines: readonly string[], most = MOST_LINES, advice = ""): void {
  for (const line of lines.slice(0, most)) print(line);
  if (lines.length > most) print(`  … and ${lines.length - most} more${advice}`);
}

function shown(value: Json | undefined): string {
  return value === undefined ? "(none)" : shorten(JSON.stringify(value), 10_000);
}
