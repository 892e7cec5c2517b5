import { mayAnswer, servesTenant } from "../../core/approval/approvers.ts";
import type { ListedAction } from "../../core/approval/submit.ts";
import type { Approver } from "../../core/policy.ts";
import { shorten } from "../../core/text.ts";
import type { Gate } from "../../gate/gate.ts";
import { awaits, matchesSearch, type Overview, type Progress, type Summary } from "./protocol.ts";

/** Pages that ask within this many milliseconds share one reading of the store. */
const SHARED_FOR = 1000;
const PREVIEW_LENGTH = 120;

export interface Viewer {
  readonly gate: Gate;
  readonly approver: Approver;
}

interface Query {
  readonly search: string;
  readonly limit: number | undefined;
  readonly open: string | undefined;
}

/** The pending actions, of which each viewer gets only their own tenants'. */
export class Waiting {
  #reading: { gate: Gate; at: number; actions: Promise<ListedAction[]> } | undefined;

  async overview(viewer: Viewer, { search, limit, open }: Query): Promise<Overview> {
    const { approver } = viewer;
    const all = await this.#shownTo(viewer);
    const waiting = all.filter(({ status }) => status === "waiting");
    const isYours = (action: ListedAction) => awaits(progressOf(action, approver), approver);
    const yours = waiting.filter(isYours);
    const ordered = [...yours, ...waiting.filter((action) => !isYours(action))];
    const matching = search === "" ? ordered : ordered.filter((action) => matchesSearch(textOf(action), search));
    const opened = all.find(({ id }) => id === open);
    return {
      approver: { name: approver.name, tenants: approver.tenants },
      now: Date.now(),
      yours: yours.length,
      stale: all.filter(({ status }) => status === "stale").length,
      matching: matching.length,
      actions: matching.slice(0, limit).map((action) => summaryOf(action, approver)),
      open: opened && progressOf(opened, approver),
    };
  }

  /** Reads the store afresh, since a link may name an action that was opened a moment ago. */
  async find(viewer: Viewer, id: string): Promise<ListedAction | undefined> {
    this.forget();
    return (await this.#shownTo(viewer)).find((action) => action.id === id);
  }

  forget(): void {
    this.#reading = undefined;
  }

  async #shownTo({ gate, approver }: Viewer): Promise<ListedAction[]> {
    const at = performance.now();
    if (this.#reading?.gate !== gate || at - this.#reading.at > SHARED_FOR) {
      this.#reading = { gate, at, actions: gate.pendingActions() };
    }
    return (await this.#reading.actions).filter(({ caller }) => servesTenant(approver, caller));
  }
}

function progressOf({ status, requires, signed, caller }: ListedAction, approver: Approver): Progress {
  return { status, requires, signed, mayAnswer: mayAnswer(approver, requires, caller) };
}

function summaryOf(action: ListedAction, approver: Approver): Summary {
  const { id, tool, caller, expires } = action;
  const preview = shorten(JSON.stringify(action.arguments), PREVIEW_LENGTH);
  return { id, tool, caller, expires, preview, ...progressOf(action, approver) };
}

function textOf({ id, tool, arguments: args, caller, run, why }: ListedAction): string {
  return JSON.stringify([id, tool, args, Object.values(caller), run, why]);
}
