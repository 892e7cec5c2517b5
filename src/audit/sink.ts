import { resolve } from "node:path";
import type { AuditEvent } from "../core/event.ts";

/** A log outside the store. */
export interface AuditSink {
  /** Makes all of the events durable before it returns, or throws having kept none. */
  append(events: readonly AuditEvent[], now: number): void;
  close(): void;
}

/** What `--audit FILE` uses on the disk. */
export function auditFiles(path: string | undefined): string[] {
  return path === undefined ? [] : [resolve(path), resolve(`${path}.lock`)];
}
