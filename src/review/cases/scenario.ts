import type { KeyObject } from "node:crypto";
import type { Answer, PendingAction } from "../../core/approval/action.ts";
import { publicKeyOf, signToken } from "../../core/approval/token.ts";
import { nodeCrypto } from "../../core/crypto.ts";
import { isoTime, parseDuration } from "../../core/duration.ts";
import type { Json } from "../../core/json.ts";
import type { Approver } from "../../core/policy.ts";
import type { Reply } from "../../core/reply.ts";
import { pendingActionIn } from "../../core/reply.ts";
import type { RequestId } from "../../core/request.ts";
import { nearMiss } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import type { Trace } from "../../core/trace.ts";
import { Gate } from "../../gate/gate.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { MemoryStore } from "../../store/memory/store.ts";
import { MAX_LINE_BYTES } from "../../wire/limits.ts";
import { LineSplitter } from "../../wire/lines.ts";
import { requestFromLine } from "../../wire/request.ts";
import { type Difference, differences } from "./match.ts";
import type { CaseStep } from "./steps.ts";
import { emptyRoots, type VirtualDisk } from "./virtual-disk.ts";

export const START_TIME = Date.parse("2027-01-01T00:00:00Z");

export interface StepFailure {
  readonly problem: string;
  readonly differences?: readonly Difference[];
  readonly reply?: Json;
}

/** A real gate on empty state, a virtual clock and a virtual disk, which takes a scenario's steps in turn. */
export class Scenario {
  readonly gate: Gate;
  readonly folder: string;
  now = START_TIME;
  /** For each pending action, the id of a request that waited with it. */
  readonly openers = new Map<string, RequestId | null>();
  readonly #disk: VirtualDisk;
  readonly #approvers: Map<string, Approver>;
  readonly #lentKeys = new Map<string, KeyObject>();
  /** For each id that was sent, the last action that it waited with. */
  readonly #waiting = new Map<RequestId | null, PendingAction | undefined>();

  constructor(loaded: LoadedPolicy, trace?: Trace) {
    const { policy } = loaded;
    this.folder = loaded.folder;
    this.#disk = emptyRoots(loaded);
    this.#approvers = new Map(policy.approvers);
    const store = new MemoryStore({ clock: () => this.now });
    const lent = { approvers: this.#approvers, approversNow: () => this.#approvers };
    this.gate = new Gate({ ...policy, ...lent }, store, { disk: this.#disk, trace });
  }

  async take(step: CaseStep): Promise<StepFailure | undefined> {
    if ("send" in step) return this.#send(step.send, step.expect);
    if ("approve" in step) return this.#answer(step.approve, step, { verdict: "approve" });
    if ("reject" in step) return this.#answer(step.reject, step, { verdict: "reject", note: step.reason });
    if ("advance" in step) this.now += parseDuration(step.advance);
    else if ("link" in step) this.#disk.put(step.link, { kind: "link", target: step.to });
    else if ("file" in step) this.#disk.put(step.file, { kind: "file" });
    else if (Date.parse(step.at) >= this.now) this.now = Date.parse(step.at);
    else return { problem: `The clock is at ${isoTime(this.now)}, and cannot go back.` };
    return undefined;
  }

  async #send(sent: Json, expected: Json): Promise<StepFailure | undefined> {
    const text = typeof sent === "string" ? sent : JSON.stringify(sent);
    const [line, other] = new LineSplitter(MAX_LINE_BYTES).push(Buffer.from(`${text}\n`));
    if (line === undefined || other !== undefined) return { problem: "A step must send one line that is not blank." };
    const answer: Reply = await this.gate.answer(requestFromLine(line));
    const pending = pendingActionIn(answer);
    this.#waiting.set(answer.id, pending ?? this.#waiting.get(answer.id));
    if (pending !== undefined) this.openers.set(pending.id, answer.id);
    const reply = JSON.parse(JSON.stringify(answer));
    const found = differences(expected, reply);
    return found.length === 0 ? undefined : { problem: "The reply differs.", differences: found, reply };
  }

  async #answer(id: RequestId, step: { as: string; refused?: boolean | undefined }, answer: Answer) {
    if (!this.#waiting.has(id)) return { problem: `No earlier step sent a request with the id ${quote(id)}.` };
    // A stranger's answer is refused whatever the policy says, so a slip in the name would test nothing.
    const meant = this.#approvers.has(step.as) ? undefined : nearMiss(step.as, [...this.#approvers.keys()]);
    if (meant !== undefined) {
      return { problem: `There is no approver ${quote(step.as)}. Did you mean ${quote(meant)}?` };
    }
    const pending = this.#waiting.get(id);
    const submission = pending
      ? await this.gate.submit(pending, signToken(this.#keyOf(step.as), pending, answer))
      : { refused: `Request ${quote(id)} did not wait for a signature.` };
    if ("refused" in submission) return step.refused ? undefined : { problem: submission.refused };
    return step.refused
      ? { problem: `The answer of ${quote(step.as)} was taken, and should have been refused.` }
      : undefined;
  }

  /** A throwaway key, which counts as the approver's in this scenario only. */
  #keyOf(name: string): KeyObject {
    const key = this.#lentKeys.get(name) ?? nodeCrypto().generateKeyPairSync("ed25519").privateKey;
    const approver = this.#approvers.get(name);
    if (approver !== undefined) this.#approvers.set(name, { ...approver, keys: [publicKeyOf(key)] });
    this.#lentKeys.set(name, key);
    return key;
  }
}
