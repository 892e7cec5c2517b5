import { callerValue } from "../../core/access.ts";
import { sha256 } from "../../core/crypto.ts";
import { canonicalJson, type JsonObject } from "../../core/json.ts";
import { pinLeftOut, toolOf } from "../../core/listing.ts";
import { FROM_HOOK } from "../../core/phrases.ts";
import type { Policy } from "../../core/policy.ts";
import type { Decision, Denied, NeedsApproval, Reply } from "../../core/reply.ts";
import { needsHost } from "../../core/reply.ts";
import type { Caller } from "../../core/request.ts";
import { messageOf, quote } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { Gate, type GateOptions } from "../../gate/gate.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { Store } from "../../store/store.ts";
import { invalidRequest, requestFromValue } from "../../wire/request.ts";
import { approveLine } from "../shell-line.ts";
import { objectFrom, optionalTextIn } from "./fields.ts";
import type { CallEvent, HookEvent, Host, ToolUse } from "./host.ts";
import { senderOf } from "./hosts/all.ts";
import { resultFrom } from "./output.ts";
import { readingAsHost } from "./readings.ts";
import { type Route, routeOf } from "./route.ts";

interface HookOptions extends GateOptions {
  readonly loaded: LoadedPolicy;
  readonly store: Store;
  readonly caller?: Caller | undefined;
  /** Lets an `allow` skip the host's own prompt. */
  readonly skipPrompts?: boolean | undefined;
}

/** Arguments by which a call asks to leave the host's sandbox. The host's prompt for that is never skipped. */
const SANDBOX_ARGUMENTS = ["dangerouslyDisableSandbox", "allowed_domains", "requestSandboxBypass"];

/** What to print for one event, if anything. Whatever it throws must block the host. */
export async function answerHook(named: Host, text: string, options: HookOptions): Promise<JsonObject | undefined> {
  const hook = new Hook(named, options);
  try {
    return await hook.answer(objectFrom(text, "The event"));
  } catch (error) {
    await hook.log(error);
    throw error;
  }
}

class Hook {
  readonly #options: HookOptions;
  #host: Host;
  #run: string | undefined;

  constructor(host: Host, options: HookOptions) {
    this.#host = host;
    this.#options = options;
  }

  get #caller(): Caller {
    return { surface: "hook", agent: this.#host.name, ...this.#options.caller };
  }

  async answer(raw: JsonObject): Promise<JsonObject | undefined> {
    this.#host = senderOf(raw, this.#host);
    this.#run = this.#host.runFields.map((key) => optionalTextIn(raw, key)).find(Boolean);
    const event = this.#host.read(raw);
    if (event.type === "call") return this.#judge(event);
    if (event.type === "result") await this.#report(event);
    if (event.type === "prompt") {
      const reply = await this.#send({ op: "user", text: event.text });
      if ("decision" in reply) throw new UserError(reply.reason);
    }
    return this.#host.replies.heard;
  }

  /** An event that never became a request still leaves a record. */
  async log(error: unknown): Promise<void> {
    const { loaded, store } = this.#options;
    await new Gate(loaded.policy, store).answer(invalidRequest(messageOf(error), null, this.#caller));
  }

  async #judge({ use, cannotAsk, leavesRun }: CallEvent): Promise<JsonObject | undefined> {
    const { loaded, skipPrompts } = this.#options;
    const { replies } = this.#host;
    if (leavesRun && loaded.policy.tracksRuns) {
      throw new UserError("A subagent cannot start another here, since the run's labels and budgets would not follow.");
    }
    const route = routeOf(loaded.policy, this.#host, use);
    const policy = readingAsHost(loaded, this.#host, route);
    const call = { id: idOf(use), tool: route.tool, arguments: route.arguments(), cwd: route.use.cwd };
    this.#requireEnforceable(route, call.arguments);

    let decision = (await this.#send(call, policy)) as Decision;
    if (decision.decision === "allow") {
      const skips = skipPrompts && !cannotAsk && !SANDBOX_ARGUMENTS.some((key) => use.input[key]);
      return (skips ? replies.allow : undefined) ?? replies.pass;
    }
    if (decision.decision === "needs_approval" && needsHost(decision) && replies.ask && !cannotAsk) {
      // No event tells what the user answered, so the call is labelled and counted as if it ran.
      const { why } = decision.approval;
      decision = (await this.#send({ ...call, approval: true }, policy)) as Decision;
      if (decision.decision === "allow") return replies.ask(FROM_HOOK + why);
    }
    const reason = decision.decision === "deny" ? refusalText(decision, use) : this.#waitingText(decision, cannotAsk);
    // An event that takes no `ask` has a reply format of its own, and the portable block serves it.
    if (cannotAsk) throw new UserError(reason);
    return replies.deny(FROM_HOOK + reason);
  }

  /** A result that no allowed call waits for, such as that of a denied call, teaches the run nothing. */
  async #report({ use, ok, output }: HookEvent & { type: "result" }): Promise<void> {
    const reply = await this.#send({ op: "result", id: idOf(use), ...resultFrom(output, ok) });
    if ("decision" in reply && reply.code === "state_unavailable") throw new UserError(reply.reason);
  }

  /** The host runs its own arguments and shows the model its own result. */
  #requireEnforceable(route: Route, given: JsonObject): void {
    const tool = toolOf(this.#options.loaded.policy, this.#caller, route.tool);
    if (tool === undefined) return;
    if (tool.returns !== undefined) {
      throw new UserError(`The policy trims this tool's result with "returns", which a hook cannot do. Use remit mcp.`);
    }
    const pin = pinLeftOut(tool, given);
    if (pin === undefined) return;
    const isSecret = tool.secret.some(([name]) => name === pin.argument);
    const advice = isSecret ? "Use remit mcp." : `Pass it as ${quote(callerValue(this.#caller, pin.from) ?? null)}.`;
    throw new UserError(`Argument "${pin.argument}" is pinned, and a hook cannot fill it in. ${advice}`);
  }

  #waitingText(decision: NeedsApproval, cannotAsk = false): string {
    const { approval, reason } = decision;
    const { loaded, store } = this.#options;
    if (approval.route === "host" || (needsHost(decision) && (cannotAsk || !this.#host.replies.ask))) {
      return `${approval.why} That needs the host's own prompt, which ${this.#host.title} cannot be relied on to show here, so the call is blocked. Ask the user to do it themselves, or to name an approver in the policy's "approval".`;
    }
    if (approval.route === "token") return `${approval.why} No approval can reach a hook whose --state is memory.`;
    return `${reason} Ask the user to run this in their own terminal: ${approveLine(approval.id, loaded.policy, store)}`;
  }

  async #send(line: object, policy: Policy = this.#options.loaded.policy): Promise<Reply> {
    const gate = new Gate(policy, this.#options.store, this.#options);
    return gate.answer(requestFromValue({ ...line, run: this.#run }, this.#caller));
  }
}

/** Where the host gives no id, a result finds its call by what was called. */
function idOf({ id, name, input }: ToolUse): string {
  return id ?? sha256(canonicalJson([name, input])).slice(0, 32);
}

function refusalText({ code, reason }: Denied, { name }: ToolUse): string {
  if (code === "state_unavailable" || code === "invalid_request") throw new UserError(reason);
  // The host lists its tools to the model whatever the policy says, so the gate's own words would mislead.
  if (code === "unknown_tool") return `The policy gives you no tool ${quote(name)}. Only the user can add one.`;
  return reason;
}
