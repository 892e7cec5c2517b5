import { formatDuration } from "../core/duration.ts";
import { asText, type Json } from "../core/json.ts";
import { shorten, visible } from "../core/text.ts";
import type { AuditRecord } from "./record.ts";
import type { Fault } from "./verify.ts";

const LONGEST_TARGET = 300;
const KIND_WIDTH = "needs_approval".length;

/** Colours the word that says what a record is. */
export type Paint = (kind: string, text: string) => string;

/** One record on one line. */
export function formatRecord(record: AuditRecord, paint: Paint): string {
  const who = [callerOf(record), record.run !== undefined && `run=${word(record.run)}`];
  return `${visible(record.time)}  ${describe(record, who, paint)}`;
}

/** Shows a run's records with the time since its first, and sums them up. */
export class Timeline {
  readonly #counts = new Map<string, number>();
  #start: number | undefined;
  #latest = 0;
  #caller: string | false | undefined;

  constructor(private readonly paint: Paint) {}

  format(record: AuditRecord): string {
    this.#latest = Date.parse(record.time);
    this.#start ??= this.#latest;
    if (record.type === "decision") this.#counts.set(kindOf(record), (this.#counts.get(kindOf(record)) ?? 0) + 1);
    // A run belongs to its caller, so another caller's run of the same name gets a heading of its own.
    const caller = callerOf(record);
    const heading =
      caller === this.#caller ? "" : `Run ${word(record.run)} of ${caller || "no caller"}, ${visible(record.time)}\n`;
    this.#caller = caller;
    const elapsed = `+${formatDuration(this.#latest - this.#start)}`.padStart(9);
    return `${heading}${elapsed}  ${describe(record, [], this.paint)}`;
  }

  summary(): string {
    const counts = [...this.#counts].map(([kind, count]) => `${count} ${kind}`).join(", ");
    return `${counts || "No calls"} in ${formatDuration(this.#latest - (this.#start ?? 0))}`;
  }
}

export function formatFault({ chain, seq, line, problem }: Fault): string {
  if (seq === undefined) return `${line === undefined ? "" : `line ${line}: `}${problem}`;
  const ofChain = chain === 1 ? "" : ` of chain ${chain}`;
  return `record ${seq}${ofChain}${line === undefined ? "" : ` (line ${line})`}: ${problem}`;
}

function describe(record: AuditRecord, who: readonly (string | false)[], paint: Paint): string {
  const { tool, target, code, rule, execution, approval, approvers, ok, outcome, verifies, cost, totals, why } = record;
  const fields = {
    rule,
    execution,
    approval,
    by: approvers && [approvers].flat().map(asText).join(","),
    ok,
    outcome,
    verifies,
    cost,
  };
  const parts = [
    ...who,
    tool !== undefined && word(tool),
    target && Object.keys(target).length > 0 && shorten(JSON.stringify(target), LONGEST_TARGET),
    record.decision === "deny" && asText(code),
    ...Object.entries(fields).map(([name, value]) => value !== undefined && `${name}=${word(value)}`),
    totals && JSON.stringify(totals),
    record.through && `removed the records up to ${word(record.through.seq)} of chain ${record.chain}`,
    why && `# ${asText(why)}`,
  ];
  const kind = kindOf(record);
  return `${paint(kind, kind.padEnd(KIND_WIDTH))}  ${visible(parts.filter(Boolean).join("  "))}`;
}

function kindOf({ type, decision, answer }: AuditRecord): string {
  return word(type === "decision" ? decision : (answer ?? type));
}

function callerOf({ caller }: AuditRecord): string | false {
  if (caller?.id === undefined && caller?.tenant === undefined) return false;
  return `${caller.tenant === undefined ? "" : `${word(caller.tenant)}/`}${word(caller.id ?? "")}`;
}

/** Quoted unless it is plain, so that a name cannot pass for other fields. */
function word(value: Json | undefined): string {
  return /^[\w.:@,-]+$/.test(asText(value)) ? asText(value) : visible(JSON.stringify(value));
}
