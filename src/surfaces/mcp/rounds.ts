import {
  type CallToolResult,
  type InputRequest,
  type InputRequiredResult,
  inputRequired,
  type Progress,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { randomHex } from "../../core/crypto.ts";
import { type Json, sameJson } from "../../core/json.ts";
import { type Caller, callerKey } from "../../core/request.ts";

const ANSWER_TIME = 600_000;
const MOST_HELD_PER_CALLER = 64;
const QUESTION = "question";

/** The client, as one call sees it across all of its rounds. */
export interface Peer {
  /** Fires when the client cancels, goes away, or leaves a question unanswered. */
  readonly signal: AbortSignal;
  /** Undefined if the client wants none. */
  readonly progress: ((progress: Progress) => void) | undefined;
  /** Gives undefined if the client fails to answer, or the call is cancelled first. */
  ask(request: InputRequest): Promise<unknown>;
  readonly cancel: () => void;
}

interface Question {
  readonly request: InputRequest;
  answer(response: unknown): void;
}

/** One logical call. It runs once, however many requests the client needs to see it through. */
class Exchange implements Peer {
  readonly progress: Peer["progress"];
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #questions: Question[] = [];
  readonly #result: Promise<CallToolResult>;
  #context: ServerContext | undefined;
  #asked = () => {};

  constructor(first: ServerContext, work: (peer: Peer) => Promise<CallToolResult>) {
    this.progress = first.mcpReq._meta?.progressToken === undefined ? undefined : (update) => this.#notify(update);
    this.#context = first;
    if (first.mcpReq.signal.aborted) this.cancel();
    this.#result = work(this);
  }

  readonly cancel = () => this.#controller.abort(new Error("the client cancelled the call"));

  ask(request: InputRequest): Promise<unknown> {
    return new Promise((answer) => {
      if (this.signal.aborted) return answer(undefined);
      this.signal.addEventListener("abort", () => answer(undefined));
      this.#questions.push({ request, answer });
      this.#asked();
    });
  }

  /** Serves one request: until the call ends, or needs something from the client. */
  async round(context: ServerContext): Promise<{ result: CallToolResult } | { question: Question }> {
    const { signal } = context.mcpReq;
    this.#context = context;
    signal.addEventListener("abort", this.cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#result.then((result) => resolve({ result }), reject);
        this.#asked = () => {
          const question = this.#questions.shift();
          if (question === undefined) return;
          this.#asked = () => {};
          resolve({ question });
        };
        this.#asked();
      });
    } finally {
      // In the older protocol one request spans all rounds. In the newer, this request is over and the call is not.
      if (isModern(context)) {
        signal.removeEventListener("abort", this.cancel);
        this.#context = undefined;
      }
    }
  }

  #notify(update: Progress): void {
    const progressToken = this.#context?.mcpReq._meta?.progressToken;
    if (progressToken === undefined || this.signal.aborted) return;
    const params = { ...update, progressToken };
    this.#context?.mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }
}

function isModern({ mcpReq }: ServerContext): boolean {
  return mcpReq.envelope !== undefined;
}

/** What makes two requests the same call. */
type Subject = {
  readonly caller: Caller;
  readonly run: string | undefined;
  readonly name: string;
  readonly arguments: Json;
};

interface Held {
  readonly call: Subject;
  readonly exchange: Exchange;
  readonly question: Question;
  readonly timer: NodeJS.Timeout;
}

/**
 * Calls that wait for the client's answer. `requestState` is a random handle that works once, for the same caller and
 * call, so it can be neither forged nor replayed.
 */
export class Rounds {
  readonly #held = new Map<string, Held>();

  async serve(
    call: Subject,
    context: ServerContext,
    work: (peer: Peer) => Promise<CallToolResult>,
  ): Promise<CallToolResult | InputRequiredResult> {
    const state = context.mcpReq.requestState<string>();
    const exchange = state === undefined ? new Exchange(context, work) : this.#resume(state, call, context);
    for (;;) {
      const next = await exchange.round(context);
      if ("result" in next) return next.result;
      const { request, answer } = next.question;
      const requestState = this.#hold(call, exchange, next.question);
      if (isModern(context)) return inputRequired({ inputRequests: { [QUESTION]: request }, requestState });
      // The SDK could ask a client of the older protocol for us, but would not tell us when that fails.
      const options = { signal: exchange.signal, timeout: ANSWER_TIME };
      answer(await context.mcpReq.send(request, options).catch(() => undefined));
      this.#release(requestState);
    }
  }

  cancelAll(): void {
    for (const state of this.#held.keys()) this.#release(state)?.cancel();
  }

  #hold(call: Subject, exchange: Exchange, question: Question): string {
    const own = [...this.#held].filter(([, held]) => callerKey(held.call.caller) === callerKey(call.caller));
    if (own[0] && own.length >= MOST_HELD_PER_CALLER) this.#release(own[0][0])?.cancel();
    const requestState = randomHex(16);
    const timer = setTimeout(() => this.#release(requestState)?.cancel(), ANSWER_TIME).unref();
    this.#held.set(requestState, { call, exchange, question, timer });
    return requestState;
  }

  #resume(state: string, call: Subject, { mcpReq }: ServerContext): Exchange {
    const held = this.#held.get(state);
    if (!held || !sameJson(held.call, call)) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        "This requestState is spent, expired or for another call.",
      );
    }
    this.#release(state);
    if (mcpReq.signal.aborted) held.exchange.cancel();
    held.question.answer(mcpReq.inputResponses?.[QUESTION]);
    return held.exchange;
  }

  #release(state: string): Exchange | undefined {
    const held = this.#held.get(state);
    this.#held.delete(state);
    clearTimeout(held?.timer);
    return held?.exchange;
  }
}
