import type { AuditEvent } from "../core/event.ts";

/** A log outside the store. */
export interface AuditSink {
  /** Makes all of the events durable before it returns, or throws having kept none. */
  append(events: readonly AuditEvent[], now: number): void;
  close(): void;
}
