import { sha256 } from "../core/crypto.ts";
import type { AuditEvent } from "../core/event.ts";
import { isObject } from "../core/json.ts";
import { jsonText } from "../wire/json-writer.ts";

export const RECORD_VERSION = 1;
/** How every record starts. Its time follows at once, so a query can compare times without parsing. */
export const RECORD_START = `{"v":${RECORD_VERSION},"time":"`;
const HASH_MEMBER_LENGTH = ',"hash":""}'.length + 64;

/** The newest record of a chain. */
export interface Head {
  readonly chain: number;
  readonly seq: number;
  readonly hash: string;
}

/** Says that the records of its chain up to `through` were removed on purpose. */
export type PruneEvent = { readonly type: "prune"; readonly through: { readonly seq: number; readonly hash: string } };

export type AuditRecord = Head & {
  readonly v: number;
  readonly time: string;
  readonly prev: string;
} & Partial<Omit<AuditEvent, "type"> & Omit<PruneEvent, "type">> & { readonly type: (AuditEvent | PruneEvent)["type"] };

export function emptyHead(chain: number): Head {
  return { chain, seq: 0, hash: "" };
}

/** Turns events into the lines that follow `head`. A record's hash is that of its line without the `hash` member. */
export function extendChain(
  head: Head,
  events: readonly (AuditEvent | PruneEvent)[],
  now: number,
): { lines: string[]; head: Head } {
  let { seq, hash } = head;
  const start = `${RECORD_START}${new Date(now).toISOString()}","chain":${head.chain},"seq":`;
  const lines = events.map((event) => {
    const members = `${start}${++seq},${jsonText(event).slice(1, -1)},"prev":"${hash}"`;
    hash = sha256(`${members}}`);
    return `${members},"hash":"${hash}"}`;
  });
  return { lines, head: { chain: head.chain, seq, hash } };
}

export function hashOfLine(line: string): string {
  return sha256(`${line.slice(0, -HASH_MEMBER_LENGTH)}}`);
}

export function parseRecord(line: string): AuditRecord | undefined {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return undefined;
  }
  if (!isObject(value)) return undefined;
  const { v, chain, seq, time, type, prev, hash } = value;
  const wellFormed =
    [v, chain, seq].every(Number.isSafeInteger) && [time, type, prev, hash].every((text) => typeof text === "string");
  return wellFormed ? (value as unknown as AuditRecord) : undefined;
}

/** Whether a last line without an ending is what a writer leaves when it is killed. No reply was sent for it. */
export function isTorn(line: string): boolean {
  if (!RECORD_START.startsWith(line.slice(0, RECORD_START.length)) || parseRecord(line)) return false;
  // Whole records whose newlines were lost are damage, and must not be cut off.
  const [first = "", hash] = /^.*?,"prev":"[0-9a-f]*","hash":"([0-9a-f]{64})"}/s.exec(line) ?? [];
  return hashOfLine(first) !== hash;
}
