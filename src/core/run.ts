import { closeRuns, isClosed } from "./closed-runs.ts";
import { add, type Decimal } from "./decimal.ts";
import { DAY } from "./duration.ts";
import type { RunView } from "./expression.ts";
import { keepLayout } from "./layouts.ts";
import type { Refusal } from "./reply.ts";
import { type Caller, callerKey, type Envelope } from "./request.ts";
import { type Address, read, remove, reread, type Step, write } from "./step.ts";

export const OPEN_RUNS_PER_CALLER = 20_000;
export const CLOSED_RUNS_PER_CALLER = 5_000_000;
const IDLE_LIMIT = 30 * DAY;
const RUN_OWNED = ["counter", "origin", "failure", "check"] as const;

type RunRecord = {
  /** Empty for the run that a caller's unnamed requests share. */
  readonly id: string;
  /** Counts the shared run's fresh starts, so that none sees what the one before it left. */
  readonly generation: number;
  readonly started: number;
  readonly active: number;
  readonly labels: readonly string[];
  readonly calls: number;
  readonly turns: number;
  readonly cost: Decimal;
};

/** How many named runs one caller has. */
type Census = { readonly open: number; readonly closed: number; readonly nextIdle: number };

/** A class, so that what few requests need is worked out only for those. */
export class Run {
  #caller: Caller | string;
  readonly id: string;
  readonly #now: number;
  #record: RunRecord | undefined;

  /** Without a record, it begins now. */
  constructor(caller: Caller | string, id: string, now: number, record?: RunRecord) {
    this.#caller = caller;
    this.id = id;
    this.#now = now;
    this.#record = record;
  }

  static of(caller: string, record: RunRecord): Run {
    return new Run(caller, record.id, record.active, record);
  }

  /** The key of its caller. */
  get caller(): string {
    if (typeof this.#caller !== "string") this.#caller = callerKey(this.#caller);
    return this.#caller;
  }

  get record(): RunRecord {
    this.#record ??= freshRecord(this.id, this.#now, 0);
    return this.#record;
  }

  /** Owns the entries that go when the run does. */
  get owner(): string {
    return `run ${this.record.generation} ${this.caller}${this.record.id}`;
  }

  get view(): RunView {
    const { id, labels, calls, turns, cost } = this.record;
    return { id, labels, calls, turns, cost: Number(cost) };
  }
}

keepLayout(Run);

export interface RunChange {
  readonly labels?: readonly string[];
  readonly calls?: number;
  readonly turns?: number;
  readonly cost?: number;
}

const CLOSED: Refusal = { code: "run_closed", why: "This run has ended. Start a new one." };
const FULL: Refusal = {
  code: "state_unavailable",
  why: `This caller has ${OPEN_RUNS_PER_CALLER} open runs, or ${CLOSED_RUNS_PER_CALLER} in all. End finished runs.`,
};
const NO_LABELS: readonly string[] = Object.freeze([]);

/** Finds or begins the request's run, and notes that it is active. */
export function enterRun(step: Step, request: Envelope): Run | Refusal {
  const id = request.run ?? "";
  const { now } = step.facts;
  if (!step.policy.tracksRuns) return new Run(request.caller, id, now);
  const caller = callerKey(request.caller);
  const stored = read<RunRecord>(step, { kind: "run", owner: caller, key: id });
  const record = id === "" ? sharedRecord(step, caller, stored) : namedRecord(step, caller, id, stored);
  if ("code" in record) {
    step.trace?.({ check: "run", name: id, verdict: "deny", objection: record });
    return record;
  }
  const run = Run.of(caller, { ...record, active: now });
  step.trace?.({ check: "run", name: id, verdict: "allow", saw: { ...run.view } });
  if (stored?.active !== now) write(step, addressOf(step, run), run.record, Infinity);
  return run;
}

function sharedRecord(step: Step, caller: string, stored: RunRecord | undefined): RunRecord {
  const { now } = step.facts;
  if (stored === undefined) return freshRecord("", now, 0);
  if (now - stored.active < DAY) return stored;
  forget(step, Run.of(caller, stored));
  return freshRecord("", now, stored.generation + 1);
}

function namedRecord(step: Step, caller: string, id: string, stored: RunRecord | undefined): RunRecord | Refusal {
  const { now } = step.facts;
  if (stored !== undefined) return now - stored.active < IDLE_LIMIT ? stored : CLOSED;
  if (isClosed(step, caller, id)) return CLOSED;
  const census = withoutIdleRuns(step, caller);
  const isFull = census.open >= OPEN_RUNS_PER_CALLER || census.open + census.closed >= CLOSED_RUNS_PER_CALLER;
  write(step, censusAddress(caller), isFull ? census : { ...census, open: census.open + 1 }, Infinity);
  return isFull ? FULL : freshRecord(id, now, 0);
}

/** Closes the caller's idle runs, looking at most once a day. */
function withoutIdleRuns(step: Step, caller: string): Census {
  const { now } = step.facts;
  const census = readCensus(step, caller);
  if (now < census.nextIdle) return census;
  const records = step.facts.list("run", caller) as readonly RunRecord[];
  const idle = records.filter(({ id, active }) => id !== "" && now - active >= IDLE_LIMIT);
  // Their calls have expired by now. Dropping those run by run would search all of the caller's for each.
  for (const record of idle) forgetEntries(step, Run.of(caller, record));
  closeRuns(
    step,
    caller,
    idle.map(({ id }) => id),
  );
  return { open: census.open - idle.length, closed: census.closed + idle.length, nextIdle: now + DAY };
}

export function changeRun(step: Step, run: Run, { labels = NO_LABELS, calls = 0, turns = 0, cost = 0 }: RunChange) {
  const { tracksRuns } = step.policy;
  // An untracked run keeps only a tally for `end`, whose calls are counted from their own records.
  if (!tracksRuns && turns === 0 && cost === 0) return;
  const record = currentRecord(step, run);
  const changed: RunRecord = {
    ...record,
    labels: labels.length === 0 ? record.labels : [...new Set([...record.labels, ...labels])].sort(),
    calls: record.calls + calls,
    turns: record.turns + turns,
    cost: add(record.cost, cost),
  };
  write(step, addressOf(step, run), changed, tracksRuns ? Infinity : step.facts.now + IDLE_LIMIT);
}

export function currentRecord(step: Step, run: Run): RunRecord {
  return (step.policy.tracksRuns ? undefined : read<RunRecord>(step, addressOf(step, run))) ?? run.record;
}

/** A tracked run closes for good. The shared one goes on, or `end` would shed its labels. */
export function endRun(step: Step, run: Run): void {
  const { caller, record } = run;
  if (!step.policy.tracksRuns) {
    forget(step, run);
  } else if (record.id === "") {
    step.effects.push({ type: "dropCalls", owner: caller, run: "" });
  } else {
    const census = readCensus(step, caller);
    forget(step, run);
    closeRuns(step, caller, [record.id]);
    write(step, censusAddress(caller), { ...census, open: census.open - 1, closed: census.closed + 1 }, Infinity);
  }
}

function forget(step: Step, run: Run): void {
  forgetEntries(step, run);
  step.effects.push({ type: "dropCalls", owner: run.caller, run: run.id });
}

function forgetEntries(step: Step, run: Run): void {
  remove(step, addressOf(step, run));
  for (const kind of RUN_OWNED) step.effects.push({ type: "clear", kind, owner: run.owner });
}

function readCensus(step: Step, caller: string): Census {
  return reread<Census>(step, censusAddress(caller)) ?? { open: 0, closed: 0, nextIdle: step.facts.now + IDLE_LIMIT };
}

function censusAddress(caller: string): Address {
  return { kind: "runs", owner: caller, key: "" };
}

function addressOf(step: Step, { caller, record }: Run): Address {
  return { kind: step.policy.tracksRuns ? "run" : "tally", owner: caller, key: record.id };
}

function freshRecord(id: string, now: number, generation: number): RunRecord {
  return { id, generation, started: now, active: now, labels: NO_LABELS, calls: 0, turns: 0, cost: 0 };
}
