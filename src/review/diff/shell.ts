import { canonicalJson } from "../../core/json.ts";
import { Call } from "../../core/shell/commands/call.ts";
import { Rules } from "../../core/shell/entries.ts";
import { wordsOfEntry } from "../../core/shell/entry-text.ts";
import type { ShellSpec } from "../../policy/scope-shape.ts";
import { listedBriefly } from "../words.ts";
import { type Folders, pathGain } from "./paths.ts";

/** What `after` admits that `before` does not, if anything. `asks` is whether the scope's `else` does. */
export function shellGain(before: ShellSpec, after: ShellSpec, folders: Folders, asks: boolean): string | undefined {
  const { allow = [], ask = [], deny, paths, ...rest } = before;
  rest satisfies Record<string, never>;
  // A longer entry is not always a narrower one: it may name a flag that runs something else.
  const commands = [
    ...lacking(after.allow, allow),
    ...lacking(deny, after.deny),
    ...lacking(ask, [...(after.ask ?? []), ...(after.deny ?? [])]),
  ];
  if (commands.length > 0) return `the commands ${listedBriefly(commands)}`;
  // A command that matches `ask` needs no `allow` entry.
  const asked = asks ? [] : lacking(after.ask, [...allow, ...ask]).filter((entry) => !covers(before, entry));
  if (asked.length > 0) return `the commands ${listedBriefly(asked)}, with approval`;
  if (paths && after.paths) return pathGain(paths, after.paths, folders);
  return paths ? "commands that run in any folder" : after.paths && "commands that name files";
}

/** How tightening a shell scope can have a line ask that was denied, if it can. */
export function shellSideEffect(
  before: ShellSpec,
  after: ShellSpec,
  folders: Folders,
  asks: boolean,
): string | undefined {
  if (!asks) {
    const isAdded = lacking(after.ask, before.ask).length > 0;
    return isAdded ? "A new `ask` entry also matches other spellings of its command, which were denied." : undefined;
  }
  const isNarrower = before.paths && after.paths && pathGain(after.paths, before.paths, [folders[1], folders[0]]);
  return isNarrower ? "A glob that is now out of scope asks, even if it would find a file that was denied." : undefined;
}

function lacking(entries: readonly string[] = [], others: readonly string[] = []): string[] {
  const known = new Set(others.map((entry) => canonicalJson(wordsOfEntry(entry))));
  return entries.filter((entry) => !known.has(canonicalJson(wordsOfEntry(entry))));
}

/** Whether the lists already speak of the entry's command, and it names nothing that needs an entry of its own. */
function covers(lists: ShellSpec, entry: string): boolean {
  const [rules, call] = [new Rules(lists), new Call(wordsOfEntry(entry).map((text) => ({ text })))];
  if (call.flags.some(({ guarded }) => guarded) || call.uses.some(({ role }) => role === "command")) return false;
  return rules.allowing(call).length + rules.restricting(call).length > 0;
}
