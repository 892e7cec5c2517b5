import type { Disk } from "./disk.ts";
import type { AuditEvent } from "./event.ts";
import type { Json } from "./json.ts";
import type { Policy } from "./policy.ts";
import { type Denied, denied, type Refusal } from "./reply.ts";
import { type Envelope, type Request, withoutClaims } from "./request.ts";
import type { Effect, EntryKind, Facts } from "./state.ts";
import type { Trace } from "./trace.ts";

/** All that the core gets for one request, and the lists in which it leaves what should follow. */
export interface Step {
  readonly policy: Policy;
  readonly facts: Facts;
  readonly disk: Disk;
  readonly ownFiles: readonly string[];
  /** The gate applies these after the request is answered, so `facts` does not show them yet. */
  readonly effects: Effect[];
  /** Undefined when no log is kept. */
  readonly events: AuditEvent[] | undefined;
  readonly trace: Trace | undefined;
  /** An id for a pending action, which no store or process has used. */
  newId(): string;
}

/** Where an entry is stored. */
export interface Address {
  readonly kind: EntryKind;
  readonly owner: string;
  readonly key: string;
}

/** Each kind of entry is read and written by one module, which knows its type. */
export function read<T extends Json>(step: Step, { kind, owner, key }: Address): T | undefined {
  return step.facts.get(kind, owner, key) as T | undefined;
}

/** Like `read`, for an entry that this same request may have written already. */
export function reread<T extends Json>(step: Step, address: Address): T | undefined {
  const { kind, owner, key } = address;
  const put = step.effects.findLast((e) => e.type === "put" && e.kind === kind && e.owner === owner && e.key === key);
  return put?.type === "put" ? (put.value as T) : read(step, address);
}

export function write(step: Step, { kind, owner, key }: Address, value: Json, expires: number, weight = 1): void {
  step.effects.push({ type: "put", kind, owner, key, value, expires, weight });
}

export function remove(step: Step, { kind, owner, key }: Address): void {
  step.effects.push({ type: "delete", kind, owner, key });
}

export type EventDetails = Omit<AuditEvent, "type" | "policy" | "caller" | "run" | "id">;

export function eventFor(step: Step, type: AuditEvent["type"], from: Envelope, details: EventDetails): AuditEvent {
  const caller = withoutClaims(from.caller);
  return { type, policy: step.policy.digest(), caller, run: from.run, id: from.id ?? undefined, ...details };
}

/** Denies a request and logs why. */
export function refuse(step: Step, request: Request, refusal: Refusal, details?: EventDetails): Denied {
  const { code, why, rule } = refusal;
  const type = request.op === "result" || request.op === "turn" || request.op === "end" ? request.op : "decision";
  step.events?.push(eventFor(step, type, request, { decision: "deny", code, why, rule, ...details }));
  return denied(request, refusal);
}
