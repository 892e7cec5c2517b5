import type { PendingAction, Statement } from "../core/approval/action.ts";
import type { PendingRecord } from "../core/approval/pending.ts";
import { type ListedAction, listedAction, type Submission, submitAnswer } from "../core/approval/submit.ts";
import { randomHex } from "../core/crypto.ts";
import { decide, decideWithoutState } from "../core/decide.ts";
import type { Disk } from "../core/disk.ts";
import type { Policy } from "../core/policy.ts";
import type { Decision, Reply, ReplyTo } from "../core/reply.ts";
import type { Caller, CallRequest, InvalidRequest, Request } from "../core/request.ts";
import type { Facts } from "../core/state.ts";
import { type EventDetails, eventFor, type Step } from "../core/step.ts";
import { messageOf, numbering, visible } from "../core/text.ts";
import type { Trace, TraceEntry } from "../core/trace.ts";
import { UserError } from "../core/user-error.ts";
import { stateFolderIfAny } from "../store/default-path.ts";
import type { Store, Transaction } from "../store/store.ts";
import { DiskMemory } from "./disk-memory.ts";
import type { PermitSigner } from "./permit.ts";
import { readOnly } from "./read-only.ts";
import { realDisk } from "./real-disk.ts";

export interface GateOptions {
  readonly disk?: Disk | undefined;
  /** More files that no path or shell scope may reach, beside the policy's and the store's. Absolute. */
  readonly ownFiles?: readonly string[] | undefined;
  /** Signs a permit for each `allow`. */
  readonly permits?: PermitSigner | undefined;
  /** Hears why the store failed. The reply only says `state_unavailable`. */
  readonly onStoreError?: ((error: unknown) => void) | undefined;
  /** Hears each reply once it is committed. Must not throw. */
  readonly onAnswered?: ((request: Request, reply: Reply) => void) | undefined;
  /** Hears each new pending action once it is committed, and not when it is asked for again. Must not throw. */
  readonly onOpened?: ((action: PendingAction, policy: Policy) => void) | undefined;
  /** Hears each check of each request. A store that runs a transaction again repeats them. */
  readonly trace?: Trace | undefined;
}

export interface Preview<R extends Request> {
  readonly reply: ReplyTo<R>;
  readonly trace: readonly TraceEntry[];
}

/** The one way to a verdict. It feeds the core from the store, and commits what follows before anyone sees a reply. */
export class Gate {
  readonly policy: Policy;
  readonly store: Store;
  readonly #options: GateOptions;
  readonly #ownFiles: readonly string[];
  /** The replies that opened their pending action. */
  readonly #opening = new WeakSet<Reply>();
  #idFor: ((count: number) => string) | undefined;
  #idsMade = 0;
  #closing: Promise<void> | undefined;

  constructor(policy: Policy, store: Store, options: GateOptions = {}) {
    this.policy = policy;
    this.store = store;
    this.#options = options;
    const keyFiles = options.permits ? [options.permits.file] : [];
    const files = [...policy.files, ...store.files, ...stateFolderIfAny(), ...keyFiles, ...(options.ownFiles ?? [])];
    this.#ownFiles = Object.freeze(files);
  }

  /** Never throws or rejects. It gives a promise only where the store does. */
  answer<R extends Request>(request: R): ReplyTo<R> | Promise<ReplyTo<R>> {
    // Losing a report of success to a power cut loosens nothing: the call is logged, and stays unverified.
    const mayLag = request.op === "result" && request.ok === true;
    const reply = this.#transact(
      (transaction) => this.#decide(transaction, request),
      () => decideWithoutState(this.policy, request),
      request.caller,
      mayLag,
    );
    if (reply instanceof Promise) return reply.then((committed) => this.#finish(request, committed) as ReplyTo<R>);
    return this.#finish(request, reply) as ReplyTo<R>;
  }

  /** Answers requests in order, with one commit for all. */
  answerAll(requests: readonly Request[]): Reply[] | Promise<Reply[]> {
    const replies = this.#transact(
      (transaction) => requests.map((request) => this.#decide(transaction, request)),
      () => requests.map((request) => decideWithoutState(this.policy, request)),
      requests[0]?.caller,
    );
    const finish = (committed: Reply[]) => committed.map((reply, at) => this.#finish(requests[at] as Request, reply));
    return replies instanceof Promise ? replies.then(finish) : finish(replies);
  }

  /** What `answer` would say now, and why. Nothing is spent, opened or logged, so ids in the reply mean nothing. */
  async preview<R extends Request>(request: R): Promise<Preview<R>> {
    return (await this.#transact<Preview<Request>>(
      (transaction) => {
        const trace: TraceEntry[] = [];
        return {
          reply: decide(
            this.#step(readOnly(transaction), false, (entry) => trace.push(entry)),
            request,
          ),
          trace,
        };
      },
      () => ({ reply: decideWithoutState(this.policy, request), trace: [] }),
      request.caller,
    )) as Preview<R>;
  }

  /** Commits only a `needs_approval`. Both looks share a transaction, so an approval that comes between is not spent. */
  async ask(request: CallRequest | InvalidRequest): Promise<Decision> {
    const asked = await this.#transact(
      (transaction) => {
        const reply = decide(this.#step(readOnly(transaction), false, undefined), request);
        return "approval" in reply ? this.#decide(transaction, request) : reply;
      },
      () => decideWithoutState(this.policy, request),
      request.caller,
    );
    return ("approval" in asked ? this.#finish(request, asked) : asked) as Decision;
  }

  /** Logs a read of an MCP resource or prompt. False means that the log failed, and the read must not go out. */
  logRead(caller: Caller, run: string | undefined, details: EventDetails): boolean | Promise<boolean> {
    const log = (step: Step) => step.events?.push(eventFor(step, "read", { id: null, caller, run }, details));
    return this.#transact(
      (transaction) => {
        this.#commit(transaction, log, undefined);
        return true;
      },
      () => false,
      caller,
    );
  }

  /** Stores an approver's token for a pending action. Rejects if the store fails. */
  submit(statement: Statement, token: string): Promise<Submission> {
    return usingStore(this.store, () =>
      this.store.transact((transaction) =>
        this.#commit(transaction, (step) => submitAnswer(step, statement, token), undefined),
      ),
    );
  }

  /** The unexpired actions in a shared store, soonest to expire first. Rejects if the store fails. */
  pendingActions(): Promise<ListedAction[]> {
    const { store, policy } = this;
    return usingStore(store, async () => {
      const records = [...(await store.scan("pending")), ...(await store.scan("answered"))] as PendingRecord[];
      const byId = new Map(records.sort((a, b) => a.expires - b.expires).map((record) => [record.id, record]));
      return [...byId.values()].flatMap((record) => listedAction(policy, record) ?? []);
    });
  }

  close(): Promise<void> {
    this.#closing ??= this.store.close();
    return this.#closing;
  }

  #decide(transaction: Transaction, request: Request): Reply {
    const idsBefore = this.#idsMade;
    const reply = this.#commit(transaction, decide, request);
    if (this.#options.onOpened && this.#idsMade !== idsBefore) this.#opening.add(reply);
    return reply;
  }

  /** What may happen only after the commit: telling the listeners, and signing a permit. */
  #finish(request: Request, reply: Reply): Reply {
    const { onAnswered, onOpened, permits } = this.#options;
    onAnswered?.(request, reply);
    if (onOpened && "approval" in reply && reply.approval.route !== "host" && this.#opening.has(reply)) {
      onOpened(reply.approval, this.policy);
    }
    if (!permits || request.op !== "call" || !("arguments" in reply)) return reply;
    return { ...reply, permit: permits.sign(request, reply, this.policy.digest()) };
  }

  #transact<T>(
    work: (transaction: Transaction) => T,
    withoutState: () => T,
    caller: Caller | undefined,
    mayLag = false,
  ): T | Promise<T> {
    try {
      if (this.#closing) throw new Error("The gate is closed.");
      const result = this.store.transact(work, mayLag, caller);
      return result instanceof Promise ? result.catch((error) => this.#failed(error, withoutState)) : result;
    } catch (error) {
      return this.#failed(error, withoutState);
    }
  }

  #failed<T>(error: unknown, withoutState: () => T): T {
    this.#options.onStoreError?.(error);
    return withoutState();
  }

  #commit<Input, T>(transaction: Transaction, work: (step: Step, input: Input) => T, input: Input): T {
    const step = this.#step(transaction, this.store.logs, this.#options.trace);
    const result = work(step, input);
    for (const effect of step.effects) transaction.apply(effect);
    if (step.events !== undefined) for (const event of step.events) transaction.record(event);
    return result;
  }

  #step(facts: Facts, logs: boolean, trace: Trace | undefined): Step {
    const disk = new DiskMemory(this.#options.disk ?? realDisk);
    const events = logs ? [] : undefined;
    return {
      policy: this.policy,
      facts,
      disk,
      ownFiles: this.#ownFiles,
      effects: [],
      events,
      trace,
      newId: this.#newId,
    };
  }

  /** Ids that are short enough to type: 64 random bits for the gate, and a count. */
  readonly #newId = (): string => {
    this.#idFor ??= numbering(`${randomHex(8)}-`);
    return this.#idFor(++this.#idsMade);
  };
}

/** For work that has no `deny` to fall back on. A damaged or lost store is the operator's to mend, not a bug. */
async function usingStore<T>({ location }: Store, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw new UserError(visible(`Cannot use the state ${location}: ${messageOf(cause)}`), { cause });
  }
}
