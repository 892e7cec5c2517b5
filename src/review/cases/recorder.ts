import { isoTime } from "../../core/duration.ts";
import { type Json, type JsonObject, member } from "../../core/json.ts";
import type { Decision, Reply, ResultReply } from "../../core/reply.ts";
import { pendingActionIn } from "../../core/reply.ts";
import type { CallRequest, Request, ResultRequest } from "../../core/request.ts";
import { visible } from "../../core/text.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { requestFromValue } from "../../wire/request.ts";
import { differences } from "./match.ts";
import { Scenario } from "./scenario.ts";
import { callerScrubber, mayKeepText, safeArguments } from "./scrub.ts";
import type { CaseStep } from "./steps.ts";

const EXPECTED_FIELDS = ["op", "decision", "code", "rule", "outcome"];
/** How many calls are remembered for a later result. */
const REMEMBERED = 10_000;

interface RecorderOutput {
  write(line: string): void;
  warn(message: string): void;
}

/**
 * Turns traffic into steps. Each is tried on a scenario of its own before it is written, so the file passes `verify`.
 * What cannot be replayed without a secret, the real disk or earlier state is left out, with a warning.
 */
export class Recorder {
  readonly #loaded: LoadedPolicy;
  readonly #output: RecorderOutput;
  readonly #scenario: Scenario;
  readonly #scrubCaller: ReturnType<typeof callerScrubber>;
  readonly #keepsText: boolean;
  /** The recorded request behind each real execution. */
  readonly #calls = new Map<string, { readonly id: number; readonly tool: string }>();
  #line = 0;

  constructor(loaded: LoadedPolicy, output: RecorderOutput) {
    this.#loaded = loaded;
    this.#output = output;
    this.#scenario = new Scenario(loaded);
    this.#scrubCaller = callerScrubber(loaded);
    this.#keepsText = mayKeepText(loaded.policy);
  }

  readonly listen = async (requests: readonly Request[], replies: readonly Reply[]): Promise<void> => {
    if (Date.now() - this.#scenario.now >= 1000) await this.#take({ at: isoTime(Date.now()) });
    for (const [index, request] of requests.entries()) {
      this.#line++;
      if (await this.#record(request, replies[index] as Reply)) continue;
      this.#output.warn(
        `Request ${this.#line} is not recorded: it cannot be replayed without secrets or outside state.`,
      );
    }
  };

  async #record(request: Request, reply: Reply): Promise<boolean> {
    const { op, run } = request;
    const envelope = { id: this.#line, caller: this.#scrubCaller(request.caller), run };
    switch (request.op) {
      case "call":
        return this.#recordCall(envelope, request, reply as Decision);
      case "result":
        return this.#recordResult(envelope, request, reply as ResultReply);
      case "user":
        if (!this.#loaded.policy.originKinds.has("user")) return true;
        return this.#keepsText && this.#send({ op, ...envelope, text: request.text }, reply);
      case "turn":
        return this.#send({ op, ...envelope, cost: request.cost }, reply);
      case "invalid":
        return false;
      default:
        return this.#send({ op, ...envelope }, reply);
    }
  }

  async #recordCall(envelope: JsonObject, request: CallRequest, reply: Decision): Promise<boolean> {
    const { tool, cwd, confirmed } = request;
    const approval = reply.code === "approval_invalid" ? "a-token-that-does-not-fit" : confirmed || undefined;
    for (const args of safeArguments(this.#loaded.policy, request, reply)) {
      const send = { ...envelope, tool, arguments: args, cwd, approval };
      await this.#answerAsInLife(send, reply);
      if (!(await this.#send(send, reply))) continue;
      if (reply.decision === "allow") this.#calls.set(reply.execution, { id: this.#line, tool });
      if (this.#calls.size > REMEMBERED) this.#calls.delete(this.#calls.keys().next().value ?? "");
      return true;
    }
    return false;
  }

  /** Adds the steps by which the call was approved or rejected. */
  async #answerAsInLife(send: JsonObject, reply: Decision): Promise<void> {
    if (reply.code !== "approved" && reply.code !== "approval_rejected") return;
    const { reply: replayed } = await this.#scenario.gate.preview(requestFromValue(send));
    const pending = pendingActionIn(replayed);
    const id = pending && this.#scenario.openers.get(pending.id);
    if (id === undefined || id === null) return;
    const names = reply.decision === "allow" ? (reply.approvers ?? []) : this.#loaded.policy.approvers.keys();
    for (const name of names) {
      await this.#take(reply.decision === "allow" ? { approve: id, as: name } : { reject: id, as: name });
    }
  }

  async #recordResult(envelope: JsonObject, { ok, result }: ResultRequest, reply: ResultReply): Promise<boolean> {
    const call = this.#calls.get(reply.execution);
    const tool = call && this.#loaded.policy.tools.get(call.tool);
    if (call === undefined || tool === undefined) return false;
    const matters = this.#keepsText && ok && (tool.verifies || tool.vouchers.length > 0);
    return this.#send(
      { op: "result", ...envelope, id: call.id, ok, result: matters ? (reply.result ?? result) : undefined },
      reply,
    );
  }

  async #send(send: JsonObject, reply: Reply): Promise<boolean> {
    const stated = EXPECTED_FIELDS.filter((field) => member(reply, field) !== undefined);
    const fields = stated.map((field) => [field, member(reply, field)]);
    const tools = "tools" in reply && { tools: reply.tools.map(nameOf) };
    const expect = { ...Object.fromEntries(fields), ...tools };
    const { reply: replayed } = await this.#scenario.gate.preview(requestFromValue(send));
    if (differences(expect, replayed as Json).length > 0) return false;
    return this.#take({ name: String(send.tool ?? send.op), send, expect });
  }

  async #take(step: CaseStep): Promise<boolean> {
    const failure = await this.#scenario.take(step);
    if (failure === undefined) this.#output.write(`${visible(JSON.stringify(step))}\n`);
    return failure === undefined;
  }
}

/** A listed tool's name, in any API's format. */
function nameOf(tool: JsonObject): JsonObject {
  return { name: tool.name ?? member(tool.function, "name") };
}
