import type { Policy } from "../../core/policy.ts";
import type { Reply } from "../../core/reply.ts";
import type { Request } from "../../core/request.ts";

/** A sample is its labels as Prometheus writes them, and its value. */
type Sample = readonly [labels: string, value: number];

const BUCKETS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, Infinity];

/** The policy's name for the tool. A name that only the model chose must not become a label. */
export function knownTool(policy: Policy, request: Request): string | undefined {
  return request.op === "call" ? policy.tools.get(request.tool)?.name : undefined;
}

export class Metrics {
  /** For each tool, the count of each code. */
  readonly #decisions = new Map<string, Map<string, { readonly decision: string; count: number }>>();
  readonly #refusals = new Map<number, number>();
  readonly #durations = BUCKETS.map(() => 0);
  #seconds = 0;

  answered(policy: Policy, request: Request, reply: Reply): void {
    if (!("decision" in reply)) return;
    const tool = knownTool(policy, request) ?? "";
    const codes = this.#decisions.get(tool) ?? new Map();
    const counter = codes.get(reply.code);
    if (counter) counter.count++;
    else this.#decisions.set(tool, codes.set(reply.code, { decision: reply.decision, count: 1 }));
  }

  refused(status: number): void {
    this.#refusals.set(status, (this.#refusals.get(status) ?? 0) + 1);
  }

  took(seconds: number): void {
    const bucket = BUCKETS.findIndex((bound) => seconds <= bound);
    this.#durations[bucket] = (this.#durations[bucket] ?? 0) + 1;
    this.#seconds += seconds;
  }

  /** In Prometheus's text format. */
  text(policy: Policy, isStale: boolean, webhookCounts: Readonly<Record<string, number>> = {}): string {
    const decisions = [...this.#decisions].flatMap(([tool, codes]) =>
      [...codes].map(([code, { decision, count }]): Sample => [labels({ tool, decision, code }), count]),
    );
    let count = 0;
    const buckets = BUCKETS.map((bound, index): Sample => {
      count += this.#durations[index] ?? 0;
      return [`_bucket${labels({ le: bound === Infinity ? "+Inf" : bound })}`, count];
    });
    const durations: Sample[] = [...buckets, ["_sum", this.#seconds], ["_count", count]];
    const refusals = [...this.#refusals].map(([status, total]): Sample => [labels({ status }), total]);
    const webhooks = Object.entries(webhookCounts).map(([result, total]): Sample => [labels({ result }), total]);
    return [
      family("remit_decisions_total", "counter", "Decisions.", decisions),
      family("remit_decide_duration_seconds", "histogram", "Time to answer one request or batch.", durations),
      family("remit_http_refusals_total", "counter", "Requests that got an HTTP error.", refusals),
      family("remit_webhooks_total", "counter", "Announcements of pending actions.", webhooks),
      family("remit_policy_info", "gauge", "The policy in force.", [[labels({ digest: policy.digest() }), 1]]),
      family("remit_policy_stale", "gauge", "1 while the policy's file is broken.", [["", Number(isStale)]]),
      family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", process.memoryUsage.rss()]]),
    ].join("");
  }
}

function family(name: string, type: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.map(([rest, value]) => `${name}${rest} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}

function labels(values: Record<string, string | number>): string {
  const escaped = (value: string | number) => String(value).replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  const pairs = Object.entries(values).map(([name, value]) => `${name}="${escaped(value)}"`);
  return `{${pairs.join(",")}}`;
}
