import { addTo } from "../../core/lists.ts";
import { type CheckName, type CheckResult, STATUSES, type Status } from "./checks.ts";
import type { TaskResult } from "./evaluate.ts";

/** A check's status, and for how many calls it failed. */
interface Score {
  readonly status: Status;
  readonly failures: number;
}

export interface Change {
  readonly task: string;
  /** Undefined, like `before` and `after`, when the whole task is missing. */
  readonly check?: CheckName;
  /** Undefined for a new task. */
  readonly before?: Score | undefined;
  readonly after?: Score;
}

export interface Comparison {
  readonly worse: readonly Change[];
  readonly better: readonly Change[];
}

/** A task that is missing, and a new one that fails, count as worse. Of several runs of a task, the worst counts. */
export function compareRuns(baseline: readonly TaskResult[], current: readonly TaskResult[]): Comparison {
  const [old, now] = [scoresOf(baseline), scoresOf(current)];
  const worse: Change[] = [...old.keys()].filter((task) => !now.has(task)).map((task) => ({ task }));
  const better: Change[] = [];
  for (const [task, scores] of now) {
    for (const [check, after] of scores) {
      const before = old.get(task)?.get(check);
      const change = before ? rank(after) - rank(before) : after.failures;
      if (change !== 0) (change > 0 ? worse : better).push({ task, check, before, after });
    }
  }
  return { worse, better };
}

function scoresOf(results: readonly TaskResult[]): Map<string, Map<CheckName, Score>> {
  const byTask = new Map<string, CheckResult[]>();
  for (const { task, checks } of results) for (const check of checks) addTo(byTask, task, check);
  return new Map(Array.from(byTask, ([task, checks]) => [task, worstScores(checks)]));
}

function worstScores(checks: readonly CheckResult[]): Map<CheckName, Score> {
  const scores = new Map<CheckName, Score>();
  for (const { check, status, findings } of checks) {
    const score = { status, failures: findings.filter((finding) => finding.status === "fail").length };
    if (rank(score) >= rank(scores.get(check) ?? score)) scores.set(check, score);
  }
  return scores;
}

function rank({ status, failures }: Score): number {
  return STATUSES.indexOf(status) + failures;
}
