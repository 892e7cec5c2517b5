import type { JsonObject } from "../../core/json.ts";
import type { Decision } from "../../core/reply.ts";
import type { Caller } from "../../core/request.ts";
import type { TraceEntry } from "../../core/trace.ts";
import type { Verdict } from "../../core/verdict.ts";
import { Gate } from "../../gate/gate.ts";
import { referencesIn } from "../../policy/cel/compile.ts";
import { MemoryStore } from "../../store/memory/store.ts";
import { requestFromLine } from "../../wire/request.ts";
import { callerWith, withFields } from "../audience.ts";
import { expressionsOf, type ToolFacts } from "../tool-facts.ts";
import type { Comparison, Side } from "./comparison.ts";
import type { Finding } from "./finding.ts";
import { argumentSamples, constantsOf } from "./samples.ts";

type Answer = Pick<Decision, "decision" | "code">;

/** A request that both policies were asked, from empty state, and that the new one answered more loosely. */
export interface Example {
  readonly request: JsonObject;
  /** It was sent this many times, and these are the last answers. */
  readonly times: number;
  readonly old: Answer;
  readonly new: Answer;
}

const STRICTNESS: Record<Verdict, number> = { allow: 0, needs_approval: 1, deny: 2 };
const FEWEST_DECISIONS = 20;
const DECISIONS_PER_SEARCH = 1500;
/** For all searches together. A decision takes about one for each scope, rule and budget of its tool. */
const MOST_CHECKS = 100_000;
const MOST_REPEATS = 500;

/** Gives a function that looks for an example of a finding. Only its first `searches` calls do any work. */
export function exampleFinder(policies: Comparison, searches: number) {
  let left = searches;
  let checks = MOST_CHECKS;
  return async (finding: Finding, tool: string | undefined): Promise<Example | undefined> => {
    const after = policies.after.tools.get(tool ?? "");
    if (after === undefined || finding.check === undefined || left-- <= 0) return undefined;
    const before = policies.before.tools.get(after.tool.name);
    const weight = sizeOf(after) + (before ? sizeOf(before) : 0);
    if (weight * FEWEST_DECISIONS > checks) return undefined;
    let decisions = 0;
    for (const request of candidates(finding, before ? [after, before] : [after])) {
      const [askOld, askNew] = [asker(policies.before), asker(policies.after)];
      for (let times = 1; times <= (finding.check === "budget" ? MOST_REPEATS : 1); times++) {
        checks -= weight;
        if (++decisions > DECISIONS_PER_SEARCH || checks < 0) return undefined;
        const now = await askNew(request);
        if (now.answer.decision === "deny") break;
        const old = await askOld(request);
        if (shows(finding, old.trace, now.answer.decision)) return { request, times, old: old.answer, new: now.answer };
        if (old.answer.decision !== "allow") break;
      }
    }
    return undefined;
  };
}

function sizeOf({ tool }: ToolFacts): number {
  return 1 + tool.scopes.length + tool.rules.length + tool.budgets.length;
}

function shows({ check, name }: Finding, trace: readonly TraceEntry[], now: Verdict): boolean {
  return trace.some(
    (entry) =>
      entry.check === check && (name ?? entry.name) === entry.name && STRICTNESS[entry.verdict] > STRICTNESS[now],
  );
}

/** A gate of its own, whose state starts empty. */
function asker({ policy }: Side) {
  const trace: TraceEntry[] = [];
  // Nothing here is signed, and the digest of a large policy takes longer than the whole search.
  const gate = new Gate({ ...policy, digest: () => "" }, new MemoryStore(), { trace: (entry) => trace.push(entry) });
  return async (request: JsonObject) => {
    trace.length = 0;
    const { decision, code } = (await gate.answer(requestFromLine(JSON.stringify(request)))) as Decision;
    return { answer: { decision, code }, trace };
  };
}

function* candidates(finding: Finding, versions: readonly [ToolFacts, ...ToolFacts[]]): Generator<JsonObject> {
  const [{ tool }] = versions;
  // Only a call that ran uses up a budget.
  const approval = finding.check === "budget" && tool.approval?.by === "host" ? true : undefined;
  for (const caller of callersFor(finding, versions)) {
    for (const args of argumentSamples(versions, finding.name?.split(".")[0])) {
      yield JSON.parse(JSON.stringify({ tool: tool.name, arguments: args, caller, approval }));
    }
  }
}

/** A caller with all that the tool's conditions read, and then with the roles that they name. */
function callersFor(finding: Finding, versions: readonly [ToolFacts, ...ToolFacts[]]): Caller[] {
  const [newest] = versions;
  const relevant = finding.check === "tool" ? [newest] : versions;
  const least = withFields(
    finding.caller ?? callerWith(newest.tool) ?? {},
    relevant.flatMap(({ tool }) => tool.needs),
  );
  const read = relevant
    .flatMap(expressionsOf)
    .flatMap(referencesIn)
    .filter(({ root }) => root === "caller");
  const fields = read.map(({ path }) => path).filter(([field]) => field !== "roles");
  const full = withFields(least, fields, ["example"]);
  if (!read.some(({ path }) => path[0] === "roles")) return [full];
  const named = versions.flatMap(constantsOf).filter((value) => typeof value === "string");
  return [full, { ...full, roles: [...new Set([...(full.roles ?? []), ...named])] }];
}
