import type { Json } from "../core/json.ts";
import { type Caller, callerKey } from "../core/request.ts";
import type { EntryKind } from "../core/state.ts";
import { isPostgres, openStore } from "./open.ts";
import type { Store, StoreOptions, Transaction } from "./store.ts";

interface Job {
  readonly work: (transaction: Transaction) => unknown;
  readonly mayLag: boolean;
  readonly caller: string;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const JOBS_PER_COMMIT = 512;
const MOST_TURNS = 4;
/** How long a shared commit waits for a lock, in milliseconds, before it is taken apart. */
const PATIENCE = 200;
/** How long to spend on finding out which callers of such a commit are the blocked ones. */
const SORTING_TIME = 1000;
const LOCK_NOT_AVAILABLE = "55P03";

/**
 * Opens a store for many requests at once. Those that arrive together, or during a commit, share the next one. That pays
 * in memory too: reading all, deciding all and then writing all keeps each stage's code in the processor's cache.
 */
export async function openGroupedStore(state: string, options: StoreOptions): Promise<Store> {
  const store = await openStore(state, options);
  const impatient = isPostgres(state) ? await openStore(state, { ...options, lockTimeout: PATIENCE }) : undefined;
  return new GroupedStore(store, impatient);
}

/** With an `impatient` twin of the store, work goes there first, and only callers who meet a held lock wait for it. */
export class GroupedStore implements Store {
  readonly location: string;
  readonly logs: boolean;
  readonly files: readonly string[];
  readonly #patient: Lane;
  readonly #quick: Lane | undefined;
  /** The callers who have work in the patient lane, and how much. Their new work goes straight there. */
  readonly #blocked = new Map<string, number>();

  constructor(store: Store, impatient?: Store) {
    this.location = store.location;
    this.logs = store.logs;
    this.files = store.files;
    this.#patient = new Lane(store);
    this.#quick = impatient && new Lane(impatient, (lane, jobs) => this.#sortOut(lane, jobs));
  }

  transact<T>(work: (transaction: Transaction) => T, mayLag = false, caller: Caller = {}): Promise<T> {
    return new Promise((resolve, reject) => {
      const job: Job = { work, mayLag, caller: callerKey(caller), resolve, reject };
      if (this.#blocked.has(job.caller)) this.#setAside(job);
      else (this.#quick ?? this.#patient).add(job);
    });
  }

  scan(kind: EntryKind): Promise<Json[]> {
    return this.#patient.store.scan(kind);
  }

  async close(): Promise<void> {
    await this.#quick?.close();
    await this.#patient.close();
  }

  /** A commit that timed out on a lock kept nothing, so each caller's share can be tried alone. */
  async #sortOut(lane: Lane, jobs: readonly Job[]): Promise<void> {
    const deadline = performance.now() + SORTING_TIME;
    const callers = new Set(jobs.map(({ caller }) => caller));
    for (const caller of callers) {
      const own = jobs.filter((job) => job.caller === caller);
      if (callers.size > 1 && performance.now() < deadline && !this.#blocked.has(caller)) await lane.commit(own);
      else for (const job of own) this.#setAside(job);
    }
  }

  #setAside(job: Job): void {
    const count = (change: number) => {
      const total = (this.#blocked.get(job.caller) ?? 0) + change;
      if (total > 0) this.#blocked.set(job.caller, total);
      else this.#blocked.delete(job.caller);
    };
    count(1);
    new Promise((resolve, reject) => this.#patient.add({ ...job, resolve, reject }))
      .finally(() => count(-1))
      .then(job.resolve, job.reject);
  }
}

/** A queue for one store, which it empties one shared commit at a time. */
class Lane {
  readonly #waiting: Job[] = [];
  #running: Promise<void> | undefined;

  constructor(
    readonly store: Store,
    private readonly onHeldLock?: (lane: Lane, jobs: readonly Job[]) => Promise<void>,
  ) {}

  add(job: Job): void {
    this.#waiting.push(job);
    this.#running ??= this.#run();
  }

  async commit(jobs: readonly Job[]): Promise<void> {
    let thrownByWork: unknown;
    const workAll = (transaction: Transaction) => {
      try {
        return jobs.map(({ work }) => work(transaction));
      } catch (error) {
        thrownByWork = error;
        throw error;
      }
    };
    try {
      const mayLag = jobs.every((job) => job.mayLag);
      const results = await this.store.transact(workAll, mayLag);
      for (const [index, job] of jobs.entries()) job.resolve(results[index]);
    } catch (error) {
      const isHeldLock = (error as { code?: unknown } | undefined)?.code === LOCK_NOT_AVAILABLE;
      if (isHeldLock && this.onHeldLock) await this.onHeldLock(this, jobs);
      // One request's failure is not the others'. After any other error the commit may have gone through unheard.
      else if (error === thrownByWork && jobs.length > 1) for (const job of jobs) await this.commit([job]);
      else for (const job of jobs) job.reject(error);
    }
  }

  async close(): Promise<void> {
    await this.#running;
    await this.store.close();
  }

  async #run(): Promise<void> {
    while (this.#waiting.length > 0) {
      await this.#gather();
      await this.commit(this.#waiting.splice(0, JOBS_PER_COMMIT));
    }
    this.#running = undefined;
  }

  /** Lets the event loop read its sockets until a turn brings no more work. */
  async #gather(): Promise<void> {
    for (let turn = 0, seen = 0; turn < MOST_TURNS && seen < this.#waiting.length; turn++) {
      seen = this.#waiting.length;
      await new Promise(setImmediate);
    }
  }
}
