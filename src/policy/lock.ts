import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isObject, type Json, type JsonObject, member } from "../core/json.ts";
import { byKey } from "../core/lists.ts";
import { codeOf, messageOf, quote } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";

const VERSION = 1;
/** From this size on, picking out the tools in use is quicker than parsing all of them. */
const LARGE = 128 * 1024;
const HEAD = `{\n  "version": ${VERSION},\n  "sources": {\n`;
const TAIL = "\n    }\n  }\n}\n";

/** A tool as its source defines it. */
export type Definition = {
  readonly title?: string | undefined;
  readonly description?: string | undefined;
  readonly schema: JsonObject;
  readonly outputSchema?: JsonObject | undefined;
  /** The source's own claims, such as `readOnlyHint`. They never bear on a verdict. */
  readonly annotations?: JsonObject | undefined;
  /** How to make the call. Each kind of source has its own form. */
  readonly call?: JsonObject | undefined;
};

export type LockedSource = {
  /** The policy's settings that shaped these definitions. */
  readonly settings: JsonObject;
  readonly tools: Readonly<Record<string, Definition>>;
};

/** By the source's name. */
export type Lock = ReadonlyMap<string, LockedSource>;

/** `policy.json` has `policy.lock.json` beside it. */
export function lockPathOf(policyPath: string): string {
  return join(dirname(policyPath), `${basename(policyPath).replace(/\.jsonc?$/, "")}.lock.json`);
}

/** For a policy that has no lock of its own, such as the old one in a comparison. */
export function sharedLockPathOf(policyPath: string): string {
  return join(dirname(policyPath), "policy.lock.json");
}

/** Keys are sorted at every level, so the text depends on the definitions alone. */
export function formatLock(lock: Lock): string {
  const sorted = (_key: string, value: Json) => (isObject(value) ? Object.fromEntries(byKey(value)) : value);
  const sources = JSON.parse(JSON.stringify(Object.fromEntries(lock), sorted));
  return `${JSON.stringify({ version: VERSION, sources }, null, 2)}\n`;
}

/** Undefined if there is no lock. Given `wanted`, the tools in use by source, it may leave out all others. */
export function readLock(path: string, wanted?: ReadonlyMap<string, readonly string[]>): Lock | undefined {
  try {
    const bytes = readFileSync(path);
    const sources = (wanted && bytes.length > LARGE && pickOut(bytes, wanted)) || parseWhole(bytes);
    return new Map(Object.entries(sources).map(([name, source]) => [name, checked(source)]));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new UserError(`${basename(path)} cannot be read: ${messageOf(error).replace(/\s+/g, " ")}`);
  }
}

function parseWhole(bytes: Buffer): JsonObject {
  const lock = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  const [version, sources] = [member(lock, "version"), member(lock, "sources")];
  if (version === undefined || !isObject(sources)) throw new Error("it is not a lock file");
  if (version !== VERSION) throw new Error(`it has version ${quote(version)}, and this Remit reads version ${VERSION}`);
  return sources;
}

function checked(source: Json | undefined): LockedSource {
  const tools = member(source, "tools");
  const isWhole = isObject(tools) && Object.values(tools).every(isDefinition);
  if (!isWhole || !isObject(member(source, "settings"))) throw new Error("a source in it is incomplete");
  return source as LockedSource;
}

function isDefinition(tool: Json | undefined): boolean {
  const description = member(tool, "description");
  return isObject(member(tool, "schema")) && (description === undefined || typeof description === "string");
}

/** In the layout that `formatLock` writes, indentation shows where a member ends. Any other layout gives undefined. */
function pickOut(bytes: Buffer, wanted: ReadonlyMap<string, readonly string[]>): JsonObject | undefined {
  const isOwnLayout =
    bytes.subarray(0, HEAD.length).toString() === HEAD && bytes.subarray(-TAIL.length).toString() === TAIL;
  if (!isOwnLayout) return undefined;
  const parsed = (part: Buffer | undefined): Json | undefined => part && JSON.parse(part.toString());
  const sources: [string, JsonObject][] = [];
  for (const [name, names] of wanted) {
    const source = objectAt(bytes, name, 2);
    if (!source) return undefined;
    const settings = objectAt(source, "settings", 3);
    const listed = source.subarray(source.indexOf('\n      "tools": {'));
    const tools = names.map((tool) => [tool, parsed(objectAt(listed, tool, 4))]);
    if (!settings || tools.some(([, definition]) => !definition)) return undefined;
    sources.push([name, { settings: parsed(settings), tools: Object.fromEntries(tools) }]);
  }
  return Object.fromEntries(sources);
}

function objectAt(bytes: Buffer, key: string, depth: number): Buffer | undefined {
  const indent = `\n${"  ".repeat(depth)}`;
  const opening = Buffer.from(`${indent}${JSON.stringify(key)}: {\n`);
  const found = bytes.indexOf(opening);
  if (found < 0) return undefined;
  const start = found + opening.length - 2;
  const end = bytes.indexOf(`${indent}}`, start);
  return end < 0 ? undefined : bytes.subarray(start, end + indent.length + 1);
}
