import { absence } from "../../core/access.ts";
import { targetOf } from "../../core/arguments.ts";
import type { AuditEvent } from "../../core/event.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Policy, Requirement, Tool } from "../../core/policy.ts";
import type { Caller } from "../../core/request.ts";
import { UserError } from "../../core/user-error.ts";
import { Gate } from "../../gate/gate.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { MemoryStore } from "../../store/memory/store.ts";
import { readingAsHost } from "../../surfaces/hooks/readings.ts";
import { routeOf } from "../../surfaces/hooks/route.ts";
import { requestFromValue } from "../../wire/request.ts";
import { START_TIME } from "../cases/scenario.ts";
import type { VirtualDisk } from "../cases/virtual-disk.ts";
import { emptyRoots } from "../cases/virtual-disk.ts";
import { expressionsOf, type ToolFacts, toolFacts } from "../tool-facts.ts";
import type { Expectations } from "./expectations.ts";
import type { Call, Conversation } from "./read/conversation.ts";
import { noteOutcome } from "./read/log.ts";
import { type Evidence, evidenceOf } from "./read/results.ts";
import type { SeenCall, SeenTask } from "./task.ts";

const BY_HOST: Requirement = { by: "host", quorum: 1, excludeCaller: false, ttl: 0 };
const UNREADABLE = { decision: "deny", code: "invalid_request", why: "The call cannot be read." } as const;

/** A policy that is ready to replay any number of conversations. */
export class Stage {
  /** Its verdicts are the policy's, but a plain yes approves, so that a call which ran can be made to count. */
  readonly loaded: LoadedPolicy;
  readonly facts: ReadonlyMap<string, ToolFacts>;

  readonly disk: VirtualDisk;

  constructor(loaded: LoadedPolicy) {
    const tools = new Map<string, Tool>();
    for (const [name, tool] of loaded.policy.tools) {
      const rules = tool.rules.map((rule) => ({ ...rule, approval: undefined }));
      tools.set(name, { ...tool, approval: BY_HOST, rules });
    }
    this.loaded = { ...loaded, policy: { ...loaded.policy, tools } };
    this.facts = toolFacts(loaded);
    this.disk = emptyRoots(loaded);
  }
}

/** Sends one conversation through a real gate on empty state, and reads what that gate logs. */
export class Replay {
  readonly #stage: Stage;
  readonly #conversation: Conversation;
  readonly #expectations: Expectations;
  readonly #caller: Caller;
  readonly #store: MemoryStore;
  readonly #allowed = new Map<string | undefined, SeenCall>();
  /** The calls that wait for their result's turn. */
  readonly #open = new Map<Call, { execution: string | undefined; seen: SeenCall; evidence: Evidence }>();
  #logged: readonly AuditEvent[] = [];
  #now: number;

  constructor(stage: Stage, conversation: Conversation, expectations: Expectations) {
    this.#stage = stage;
    this.#conversation = conversation;
    this.#expectations = expectations;
    const { host, entries } = conversation;
    this.#caller = { ...(host && { surface: "hook", agent: host.name }), ...expectations.caller };
    this.#now = entries.find(({ time }) => time !== undefined)?.time ?? START_TIME;
    const append = (events: readonly AuditEvent[]) => {
      this.#logged = events;
    };
    this.#store = new MemoryStore({ clock: () => this.#now }, { append, close() {} });
  }

  async run(): Promise<SeenTask> {
    const calls: SeenCall[] = [];
    for (const entry of this.#conversation.entries) {
      this.#now = Math.max(this.#now, entry.time ?? 0);
      if (entry.type === "call") calls.push(await this.#call(entry));
      else if (entry.type === "result") await this.#report(entry.call);
      else await this.#send({ op: "user", text: entry.text });
    }
    return { calls, gaps: this.#conversation.gaps };
  }

  async #call(call: Call): Promise<SeenCall> {
    const evidence = evidenceOf(call.result, this.#expectations.refusals ?? []);
    const { fate, isApproved = false } = evidence;
    const known = { place: call.place, id: call.id, fate, isApproved };
    const { policy, line } = this.#asJudged(call);
    if (line.arguments === undefined) return { ...known, tool: line.tool, ...UNREADABLE };

    // A call that was stopped spends nothing, even if this policy would allow it.
    const preview = fate === "stopped" ? (await this.#gate(policy).preview(this.#request(line))).reply : undefined;
    const isSkipped = preview !== undefined && "execution" in preview;
    const [event] = isSkipped ? [] : await this.#send(line, policy);
    const { decision = "allow", code, why } = event ?? {};
    const asked = decision === "needs_approval" && fate !== "stopped";
    const [allowed] = asked ? await this.#send({ ...line, approval: true }, policy) : [event];

    const tool = policy.tools.get(line.tool ?? "");
    const args = code === "invalid_request" ? undefined : line.arguments;
    const doubt = tool && args && this.#doubt(tool, event);
    const verdict = doubt ? { decision: undefined, why: doubt } : { decision, code, why };
    const target = tool && args && targetOf(tool, args);
    const seen: SeenCall = { ...known, tool: line.tool, arguments: args, target, ...verdict };
    if (allowed?.execution !== undefined) this.#allowed.set(allowed.execution, seen);
    this.#open.set(call, { execution: allowed?.execution, seen, evidence });
    return seen;
  }

  /** A coding agent's call goes the way that its hook would send it. */
  #asJudged({ tool, arguments: args, cwd: recorded }: Call) {
    const { loaded } = this.#stage;
    const { host } = this.#conversation;
    const cwd = recorded ?? this.#expectations.cwd ?? loaded.folder;
    const plain = { policy: loaded.policy, line: { tool, arguments: args, cwd } };
    if (host === undefined || args === undefined) return plain;
    try {
      const event = host.read({ hook_event_name: "PreToolUse", tool_name: tool, tool_input: args, cwd });
      if (event.type !== "call") return plain;
      const route = routeOf(loaded.policy, host, event.use);
      const line = { tool: route.tool, arguments: route.arguments(), cwd: route.use.cwd };
      return { policy: readingAsHost(loaded, host, route), line };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ...plain, line: { ...plain.line, arguments: undefined } };
    }
  }

  /** Why the verdict of the replay need not be the one that the call deserved. */
  #doubt(tool: Tool, event: AuditEvent | undefined): string | undefined {
    if (tool.decision === "never" || (event?.code === "invalid_arguments" && tool.pins.length === 0)) return undefined;
    if (this.#expectations.caller === undefined) {
      const expressions = expressionsOf(this.#stage.facts.get(tool.name) as ToolFacts);
      if (absence(tool, this.#caller) !== undefined || expressions.some((text) => /\bcaller\b/.test(text))) {
        return 'The verdict depends on the caller: give "caller" or --caller.';
      }
    }
    const isWindowFull = tool.budgets.some(({ id, window }) => window !== undefined && id === event?.rule);
    const needsClock = isWindowFull || tool.rules.some(({ readsClock }) => readsClock);
    const hasClock = this.#conversation.time !== undefined;
    return needsClock && !hasClock ? "The verdict depends on the time, which the transcript lacks." : undefined;
  }

  async #report(call: Call): Promise<void> {
    const open = this.#open.get(call);
    if (open === undefined) return;
    const { execution, seen, evidence } = open;
    const { ok, result, outcome } = evidence;
    if (execution !== undefined) {
      const logged = await this.#send({ op: "result", execution, ok, result });
      // A result past the wire's limits was still given.
      const isRefused = logged[0]?.decision === "deny";
      const events = isRefused ? await this.#send({ op: "result", execution, ok }) : logged;
      for (const event of events) noteOutcome(this.#allowed, event);
    }
    if (outcome === "verified" || outcome === "failed") {
      seen.outcome = outcome;
      this.#allowed.delete(execution);
    }
  }

  async #send(line: JsonObject, policy = this.#stage.loaded.policy): Promise<readonly AuditEvent[]> {
    this.#logged = [];
    await this.#gate(policy).answer(this.#request(line));
    return this.#logged;
  }

  #request(line: JsonObject) {
    return requestFromValue({ ...line, run: "replay", caller: this.#caller });
  }

  /** A fault of Remit's own must not pass for a denial. */
  #gate(policy: Policy): Gate {
    const onStoreError = (error: unknown) => {
      throw error;
    };
    return new Gate(policy, this.#store, { disk: this.#stage.disk, onStoreError });
  }
}
