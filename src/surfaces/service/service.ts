import type { IncomingHttpHeaders } from "node:http";
import type { Reply } from "../../core/reply.ts";
import { callerKey, type Request } from "../../core/request.ts";
import { Gate, type GateOptions } from "../../gate/gate.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { Store } from "../../store/store.ts";
import { RateLimit } from "../http/rate.ts";
import type { LivePolicy } from "../live-policy.ts";
import type { Webhook } from "../webhook.ts";
import { type Client, permitted } from "./client.ts";
import type { McpEndpoint } from "./mcp.ts";
import { Metrics } from "./metrics.ts";
import type { Spans } from "./spans.ts";

interface ServiceOptions {
  readonly live: LivePolicy;
  readonly store: Store;
  readonly gateOptions: GateOptions;
  /** Requests a second, for each end user and for the service token. */
  readonly rate: number | undefined;
  /** How long an MCP call waits for approvers, in milliseconds. */
  readonly wait: number | undefined;
  readonly webhook: Webhook | undefined;
  readonly spans: Spans | undefined;
  warn(line: string): void;
}

export const END_USER_RATE = 100;
export const HOST_RATE = 200_000;
const READINESS_LIFETIME = 1000;

/** What the routes share: the gate on the policy in force, and all that watches it. */
export class Service {
  gate: Gate;
  readonly #metrics = new Metrics();
  readonly #options: ServiceOptions;
  readonly #hostRate: RateLimit;
  readonly #endUserRate: RateLimit;
  readonly #stopWatching: () => void;
  #mcp: Promise<McpEndpoint> | undefined;
  #readiness: Promise<boolean> | undefined;

  constructor(options: ServiceOptions) {
    const { live, rate, warn } = options;
    this.#options = options;
    this.#hostRate = new RateLimit(rate ?? HOST_RATE);
    this.#endUserRate = new RateLimit(rate ?? END_USER_RATE);
    this.gate = this.#gateFor(live.loaded);
    this.#stopWatching = live.watch((loaded) => {
      const gate = this.#gateFor(loaded);
      this.gate = gate;
      void this.#mcp?.then((mcp) => mcp.switchTo(gate, loaded));
    }, warn);
  }

  /** Counts one HTTP request, or throws an `HttpRefusal`. */
  admit({ isHost, caller = {} }: Client): void {
    if (isHost) this.#hostRate.take("");
    else this.#endUserRate.take(callerKey(caller));
  }

  /** Answers in order, in one commit. Pass the `gate` on if the requests were shaped by its policy. */
  async answer(client: Client, given: readonly Request[], headers: IncomingHttpHeaders, gate = this.gate) {
    const started = performance.now();
    const requests = given.map((request) => permitted(client, request, gate.policy.tracksRuns));
    this.#options.spans?.begin(requests, headers);
    const replies: Reply[] = await gate.answerAll(requests);
    this.#metrics.took((performance.now() - started) / 1000);
    return replies;
  }

  /** Counts the requests of a batch beyond the first. */
  chargeBatch({ isHost, caller = {} }: Client, size: number): void {
    if (size <= 1) return;
    if (isHost) this.#hostRate.charge("", size - 1);
    else this.#endUserRate.charge(callerKey(caller), size - 1);
  }

  /** The MCP SDK is loaded when the first client comes. */
  mcp(): Promise<McpEndpoint> {
    const { live, wait, warn } = this.#options;
    this.#mcp ??= import("./mcp.ts").then(({ McpEndpoint }) => new McpEndpoint(this.gate, live.loaded, { wait, warn }));
    return this.#mcp;
  }

  /** Anyone may ask, so the store is tried at most once a second. */
  async readiness() {
    const { store, live } = this.#options;
    this.#readiness ??= (async () => store.transact(() => true))()
      .catch(() => false)
      .finally(() => setTimeout(() => (this.#readiness = undefined), READINESS_LIFETIME).unref());
    const ready = await this.#readiness;
    return { ready, state: ready ? "ok" : "unavailable", policy: live.isStale ? "stale" : "current" };
  }

  refused(status: number): void {
    this.#metrics.refused(status);
  }

  metricsText(): string {
    return this.#metrics.text(this.gate.policy, this.#options.live.isStale, this.#options.webhook?.counts);
  }

  /** Ends what would keep a connection open for long. Requests that are running may finish. */
  async windDown(): Promise<void> {
    this.#stopWatching();
    await (await this.#mcp)?.windDown();
  }

  async close(): Promise<void> {
    const { webhook, spans } = this.#options;
    await (await this.#mcp)?.close();
    await Promise.all([this.gate.close(), webhook?.close(), spans?.close()]);
  }

  #gateFor({ policy }: LoadedPolicy): Gate {
    const { store, gateOptions, webhook, spans } = this.#options;
    const onAnswered = (request: Request, reply: Reply) => {
      this.#metrics.answered(policy, request, reply);
      spans?.answered(policy, request, reply);
    };
    return new Gate(policy, store, { ...gateOptions, onAnswered, onOpened: webhook?.announce });
  }
}
