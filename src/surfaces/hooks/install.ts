import { asText, isList, isObject, itemsOf, type Json, type JsonObject, member, sameJson } from "../../core/json.ts";
import { UserError } from "../../core/user-error.ts";
import { refuseProblems } from "../../policy/diagnostics.ts";
import { parseJsonc } from "../../policy/jsonc.ts";
import { shellLine } from "../shell-line.ts";
import type { Host } from "./host.ts";
import { appendAt, holdsComment, nodesIn, removeAll } from "./json-edit.ts";

/** The hosts run the call once a hook takes this long, so Remit's own deadline lies well inside it. */
export const HOST_TIMEOUT_SECONDS = 30;

/** Turns any failure, such as a Remit that is gone, into the one block that every host obeys. It also marks our hooks. */
const GUARD = ` || /bin/sh -c 'echo Blocked by Remit. >&2; exit 2'`;

/** The text of a settings file, with one hook that runs `words` on each event and all else as it was. */
export function withHooks(text: string, file: string, { settings }: Host, words: readonly string[]): string {
  const entry = settings.entry(shellLine(words) + GUARD, HOST_TIMEOUT_SECONDS);
  const before = readSettings(text, file);
  const isInstalled = (event: string) =>
    sameJson(
      entriesOf(before, event).filter((each) => placesIn(each).length > 0),
      [entry],
    );
  if (settings.events.every(isInstalled)) return text;

  let edited = withoutHooks(text, file);
  for (const [key, value] of Object.entries({ ...settings.header, hooks: {} })) {
    if (member(readSettings(edited, file), key) === undefined) edited = appendAt(edited, [], value, key);
  }
  for (const event of settings.events) {
    edited =
      member(readSettings(edited, file).hooks, event) === undefined
        ? appendAt(edited, ["hooks"], [entry], event)
        : appendAt(edited, ["hooks", event], entry);
  }
  return edited;
}

/** The text without Remit's hooks, and without the lists that held nothing else, not even a comment. */
export function withoutHooks(text: string, file: string): string {
  const settings = readSettings(text, file);
  const nodeAt = nodesIn(text);
  const events = Object.keys(settings.hooks ?? {}).map((event) => {
    const entries = entriesOf(settings, event);
    const places = entries.flatMap((entry, index) => placesIn(entry).map((inner) => [index, ...inner]));
    const list = nodeAt(["hooks", event]);
    const isAllOurs = places.length > 0 && places.filter(({ length }) => length === 1).length === entries.length;
    const goes = isAllOurs && !holdsComment(text, list);
    return { goes, nodes: goes ? [list] : places.map((place) => nodeAt(["hooks", event, ...place])) };
  });
  const allGo = events.length > 0 && events.every(({ goes }) => goes) && !holdsComment(text, nodeAt(["hooks"]));
  return removeAll(text, allGo ? [nodeAt(["hooks"])] : events.flatMap(({ nodes }) => nodes));
}

/** Whether the file says nothing but what `withHooks` puts around its hooks. */
export function isBare(text: string, { settings }: Host): boolean {
  return text.replace(/\s/g, "") === JSON.stringify(settings.header ?? {});
}

/** Where Remit's hooks are in one entry: the entry itself, or some of a group that the user has added to. */
function placesIn(entry: Json): (string | number)[][] {
  const isOurs = (hook: Json) => asText(member(hook, "command") ?? member(hook, "bash")).endsWith(GUARD);
  const group = member(entry, "hooks");
  if (!isList(group)) return isOurs(entry) ? [[]] : [];
  const places = group.flatMap((hook, index) => (isOurs(hook) ? [["hooks", index]] : []));
  return places.length > 0 && places.length === group.length ? [[]] : places;
}

function entriesOf(settings: JsonObject, event: string): readonly Json[] {
  return itemsOf(member(settings.hooks, event));
}

function readSettings(text: string, file: string): JsonObject {
  const { value, problems } = parseJsonc(text);
  refuseProblems(file, text, problems);
  const hooks = isObject(value) && value.hooks === undefined ? {} : member(value, "hooks");
  const isEvent = (key: string) => /tool|prompt|agent|command/i.test(key);
  if (!isObject(hooks) || Object.entries(hooks).some(([key, entries]) => isEvent(key) && !isList(entries))) {
    throw new UserError(`${file} must hold an object, whose "hooks" gives a list for each event. It was left alone.`);
  }
  return value as JsonObject;
}
