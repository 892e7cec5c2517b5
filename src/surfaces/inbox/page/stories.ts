import type { JsonObject } from "../../../core/json.ts";
import type { Standing } from "../../../core/verdict.ts";
import type { LogEntry } from "../protocol.ts";
import type { Label } from "./values.ts";

/** One pending action, from asking to its outcome. */
export interface Story {
  readonly id: string;
  readonly latest: LogEntry;
  readonly approvedBy: Set<string>;
  rejectedBy?: string | undefined;
  target?: JsonObject | undefined;
  /** Known once the log has been read back to the asking. */
  why?: string | undefined;
  /** Set if it was allowed to run. */
  execution?: string | undefined;
  outcome?: Standing | undefined;
}

/** Gathers entries into stories. They must come newest first, so each story's end is known before its beginning. */
export class Stories {
  readonly #stories = new Map<string, Story>();
  readonly #outcomes = new Map<string, Standing>();

  add(entry: LogEntry): void {
    const { approval: id, approvers = [], decision, execution, outcome, verifies = execution } = entry;
    if (outcome && verifies && !this.#outcomes.has(verifies)) this.#outcomes.set(verifies, outcome);
    if (id === undefined) return;
    const story = this.#stories.get(id) ?? { id, latest: entry, approvedBy: new Set() };
    this.#stories.set(id, story);
    story.target ??= entry.target;
    if (decision === "needs_approval") story.why = entry.why;
    if (entry.answer === "reject" || entry.code === "approval_rejected") story.rejectedBy = approvers[0];
    else for (const name of approvers) story.approvedBy.add(name);
    if (execution !== undefined) Object.assign(story, { execution, outcome: this.#outcomes.get(execution) });
  }

  all(): Story[] {
    return [...this.#stories.values()];
  }
}

export function endingOf({ execution, outcome, rejectedBy, approvedBy }: Story): Label {
  if (outcome === "verified") return ["Ran, verified", "good"];
  if (outcome === "failed") return ["Ran, failed", "bad"];
  if (outcome === "unverified") return ["Ran, unverified", "plain"];
  if (execution !== undefined) return ["Allowed to run", "plain"];
  if (rejectedBy !== undefined) return ["Rejected", "bad"];
  return approvedBy.size > 0 ? ["Signed, not run", "waiting"] : ["Unanswered", "waiting"];
}

export function answersOf({ approvedBy, rejectedBy }: Story): string[] {
  const approvals = approvedBy.size > 0 ? [`Approved by ${[...approvedBy].sort().join(", ")}`] : [];
  return rejectedBy === undefined ? approvals : [...approvals, `Rejected by ${rejectedBy}`];
}

export function searchTextOf(story: Story): string {
  const { tool, caller = {}, run } = story.latest;
  const { id, target, why, execution } = story;
  return JSON.stringify([
    id,
    tool,
    target,
    Object.values(caller),
    run,
    why,
    execution,
    answersOf(story),
    endingOf(story)[0],
  ]);
}
