import type { CallToolResult, ClientCapabilities, Progress } from "@modelcontextprotocol/server";
import { member } from "../../core/json.ts";
import type { NeedsApproval } from "../../core/reply.ts";
import type { CallRequest } from "../../core/request.ts";
import { visible } from "../../core/text.ts";
import { execute } from "../../executor/execute.ts";
import type { Job, Report } from "../../executor/execution.ts";
import type { Gate } from "../../gate/gate.ts";
import type { Call } from "../../sources/connection.ts";
import { SourceFailure, type Upstream } from "../../sources/upstream.ts";
import { approveLine } from "../shell-line.ts";
import { failure, fencedResult, refusalResult, withOutcome } from "./results.ts";
import type { Peer } from "./rounds.ts";

const PROGRESS_INTERVAL = 2000;

/** What one call needs of the gateway. */
export interface Surroundings {
  readonly gate: Gate;
  /** Where a tool of the policy runs, and its name there. */
  readonly targets: ReadonlyMap<string, { readonly upstream: Upstream; readonly name: string }>;
  /** How long to wait for approvers, in milliseconds. */
  readonly wait: number;
  /** Fires when no call should wait for an approval any longer. */
  readonly leaving: AbortSignal;
  warn(message: string): void;
}

/** One `tools/call`. The executor takes it from verdict to outcome; this joins it to the client and to its source. */
export class ToolCall {
  readonly #around: Surroundings;
  readonly #request: CallRequest;
  readonly #peer: Peer;
  readonly #client: ClientCapabilities;
  /** The source's own reply, or Remit's account of why there is none. */
  #reply: { readonly result: CallToolResult; readonly isOwn: boolean } | undefined;
  #waiting: NeedsApproval | undefined;
  #note: string | undefined;
  #ticker: NodeJS.Timeout | undefined;
  #ticks = 0;

  constructor(around: Surroundings, request: CallRequest, peer: Peer, client: ClientCapabilities) {
    this.#around = around;
    this.#request = request;
    this.#peer = peer;
    this.#client = client;
  }

  get #isFenced(): boolean {
    return this.#around.gate.policy.tools.get(this.#request.tool)?.returns !== undefined;
  }

  async result(): Promise<CallToolResult> {
    const { gate, targets, wait } = this.#around;
    const runner = { serves: (tool: string) => targets.has(tool), run: (job: Job) => this.#run(job) };
    try {
      const execution = await execute(gate, this.#request, runner, {
        signal: this.#peer.signal,
        wait,
        onWaiting: (decision) => this.#startWaiting(decision),
        confirm: (decision) => this.#confirm(decision),
      });
      if (execution.decision !== "allow") return refusalResult(execution, this.#note);
      const isFenced = this.#isFenced || execution.withheld !== undefined;
      const reply = this.#reply ?? { result: failure(execution.withheld ?? "The tool failed."), isOwn: true };
      return withOutcome(isFenced && !reply.isOwn ? fencedResult(execution) : reply.result, execution);
    } catch (error) {
      if (!this.#peer.signal.aborted) throw error;
      return this.#waiting
        ? refusalResult(this.#waiting, this.#note)
        : failure("The call was cancelled, and has not run.");
    } finally {
      this.#stopWaiting();
    }
  }

  /** The first job is the call itself. Later ones are the reads that observe its outcome. */
  async #run({ tool, arguments: args, caller, signal }: Job): Promise<Report> {
    const target = this.#around.targets.get(tool);
    if (!target) return { ok: false };
    this.#stopWaiting();
    const { upstream, name } = target;
    try {
      const { result, value } = await upstream.call(caller, { name, arguments: args, signal, ...this.#relays() });
      this.#reply ??= { result, isOwn: false };
      return { ok: !result.isError, result: value === undefined ? textOf(result) : value };
    } catch (error) {
      if (!(error instanceof SourceFailure) || signal.aborted) throw error;
      const words = visible(
        `The source ${upstream.source.name} ${error.wasSent ? "failed" : "did not take the call"}: ${error.message}.`,
      );
      if (error.wasSent) this.#around.warn(`${words} The call was to ${tool}.`);
      this.#reply ??= { result: failure(words), isOwn: true };
      return { ok: error.wasSent ? null : false };
    }
  }

  #relays(): Pick<Call, "progress" | "sample"> {
    const { progress } = this.#peer;
    // Progress must rise, so the source's count goes on from the wait's.
    const passOn = ({ progress: done, total, message }: Progress) =>
      progress?.({
        progress: done + this.#ticks,
        total: total === undefined ? undefined : total + this.#ticks,
        message: this.#isFenced ? undefined : message,
      });
    if (this.#reply) return {};
    return {
      progress: progress && passOn,
      sample: this.#client.sampling && ((params) => this.#peer.ask({ method: "sampling/createMessage", params })),
    };
  }

  async #confirm({ approval }: NeedsApproval): Promise<boolean> {
    const { elicitation } = this.#client;
    if (!elicitation || (elicitation.url && !elicitation.form)) {
      this.#note = "It needs the user's confirmation, and this client cannot ask for one.";
      return false;
    }
    const shown = JSON.stringify(approval.arguments, null, 2).split("\n");
    const message = [`Allow ${approval.tool}?`, approval.why, ...shown].map(visible).join("\n");
    const params = { mode: "form", message, requestedSchema: { type: "object", properties: {} } } as const;
    const answer = await this.#peer.ask({ method: "elicitation/create", params });
    const isAccepted = member(answer, "action") === "accept";
    if (!isAccepted) this.#note = "The user did not confirm it. Do not repeat it unless they ask.";
    return isAccepted;
  }

  #startWaiting(decision: NeedsApproval): void {
    const { approval } = decision;
    const { gate, leaving, warn } = this.#around;
    const isFirst = this.#waiting === undefined;
    this.#waiting = decision;
    if (approval.route !== "store") this.#note = "No approver can answer, since the gate keeps its state in memory.";
    if (approval.route !== "store" || leaving.aborted) this.#peer.cancel();
    else if (isFirst) {
      warn(visible(`${approval.tool} waits for approval: ${approveLine(approval.id, gate.policy, gate.store)}`));
      leaving.addEventListener("abort", this.#peer.cancel);
      const message = `Waiting for approval ${approval.id}`;
      const tick = () => this.#peer.progress?.({ progress: this.#ticks++, message });
      this.#ticker = setInterval(tick, PROGRESS_INTERVAL);
      tick();
    }
  }

  #stopWaiting(): void {
    clearInterval(this.#ticker);
    this.#around.leaving.removeEventListener("abort", this.#peer.cancel);
  }
}

function textOf({ content }: CallToolResult): string | undefined {
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  return texts.length > 0 ? texts.join("\n") : undefined;
}
