import { callerValue } from "./access.ts";
import { isList, isObject, type Json, type JsonObject, member, sameJson, setMember } from "./json.ts";
import type { ArgumentPath, Pin, Tool } from "./policy.ts";
import type { Refusal } from "./reply.ts";
import type { Caller } from "./request.ts";
import { quote, shorten } from "./text.ts";

export const HIDDEN = "[secret]";
const LOGGED_LENGTH = 1024;

export function withPins(tool: Tool, given: JsonObject, caller: Caller): JsonObject {
  if (tool.pins.length === 0) return given;
  const args = {};
  for (const key in given) setMember(args, key, given[key]);
  for (const pin of tool.pins) setMember(args, pin.argument, callerValue(caller, pin.from));
  return args;
}

export function pinRefusal({ argument }: Pin, given: JsonObject, pinned: JsonObject): Refusal | undefined {
  const value = member(given, argument);
  if (value === undefined || sameJson(value, pinned[argument] ?? null)) return undefined;
  return { code: "pinned_argument", why: `Argument "${argument}" is set from the caller. Leave it out.` };
}

/** Some tools match names in any case, or split them at dots, and would then read a value that was never judged. */
export function lookalikeRefusal(tool: Tool, args: JsonObject): Refusal | undefined {
  for (const path of tool.guarded) {
    const key = lookalike(args, path, 0);
    if (key === undefined) continue;
    const why = `An argument could be mistaken for "${path.join(".")}".`;
    return { code: "invalid_arguments", why, reason: `${why} Leave out ${quote(key)}.` };
  }
  return undefined;
}

function lookalike(value: Json | undefined, path: ArgumentPath, depth: number): string | undefined {
  const name = path[depth];
  if (name === undefined || typeof value !== "object" || value === null) return undefined;
  if (isList(value)) return lookalikeAmong(value, path, depth);
  const dotted = depth + 1 < path.length ? foldCase(path.slice(depth).join(".")) : undefined;
  for (const key in value) {
    if (key.length === name.length && key !== name && differsOnlyInCase(key, name)) return key;
    if (dotted !== undefined && foldCase(key) === dotted) return key;
  }
  return dotted === undefined ? undefined : lookalike(member(value, name), path, depth + 1);
}

function lookalikeAmong(items: readonly Json[], path: ArgumentPath, depth: number): string | undefined {
  return items.map((item) => lookalike(item, path, depth)).find((key) => key !== undefined);
}

function differsOnlyInCase(a: string, b: string): boolean {
  // Most names differ in a first letter that is ASCII, which settles it without making new strings.
  const first = a.charCodeAt(0) | 0x20;
  const second = b.charCodeAt(0) | 0x20;
  return (first === second || first > 0x7f || second > 0x7f) && foldCase(a) === foldCase(b);
}

// Upper case first, so that letters such as the long s fold to their plain forms.
function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

/** The arguments as an approver or a file may see them. */
export function withoutSecrets(tool: Tool, args: JsonObject, standIn: Json = HIDDEN): JsonObject {
  if (tool.secret.length === 0) return args;
  return tool.secret.reduce<Json>((value, path) => hide(value, path, standIn), args) as JsonObject;
}

function hide(value: Json, [name, ...rest]: ArgumentPath, standIn: Json): Json {
  if (name === undefined) return standIn;
  if (isList(value)) return value.map((item) => hide(item, [name, ...rest], standIn));
  const inner = member(value, name);
  return isObject(value) && inner !== undefined ? { ...value, [name]: hide(inner, rest, standIn) } : value;
}

/** The value at a dotted name. Where the way leads through a list, the list of what each element holds. */
export function argumentAt(value: Json | undefined, path: ArgumentPath, depth = 0): Json | undefined {
  const name = path[depth];
  if (name === undefined) return value;
  if (isList(value)) return value.map((item) => argumentAt(item, path, depth) ?? null);
  return argumentAt(member(value, name), path, depth + 1);
}

/** The arguments that the audit log may show. */
export function targetOf(tool: Tool, args: JsonObject): JsonObject | undefined {
  if (tool.target.length === 0) return undefined;
  const shown = withoutSecrets(tool, args);
  const target = {};
  for (const path of tool.target) {
    const value = argumentAt(shown, path);
    if (value === undefined) continue;
    const text = typeof value === "string" ? value : JSON.stringify(value);
    setMember(target, path.join("."), text.length > LOGGED_LENGTH ? shorten(text, LOGGED_LENGTH) : value);
  }
  return target;
}
