import type { IncomingHttpHeaders } from "node:http";
import { type Context, defaultTextMapGetter, ROOT_CONTEXT, SpanStatusCode } from "@opentelemetry/api";
import { setGlobalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { version } from "../../../package.json";
import type { Policy } from "../../core/policy.ts";
import type { Reply } from "../../core/reply.ts";
import type { Request } from "../../core/request.ts";
import { messageOf, visible } from "../../core/text.ts";
import { knownTool } from "./metrics.ts";

const EXPORT_TIMEOUT = 5000;

/** One span for each tool call. It holds no argument and no reason, since a reason may quote one. */
export class Spans {
  readonly #provider: BasicTracerProvider;
  readonly #propagator = new W3CTraceContextPropagator();
  readonly #begun = new WeakMap<Request, { readonly parent: Context; readonly startTime: number }>();

  /** `collector` is the base URL of an OTLP/HTTP endpoint. */
  constructor(collector: string, warn: (line: string) => void) {
    setGlobalErrorHandler((error) => warn(visible(`Cannot export spans: ${messageOf(error)}`)));
    const url = `${collector.replace(/(\/v1\/traces)?\/*$/, "")}/v1/traces`;
    this.#provider = new BasicTracerProvider({
      resource: resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME || "remit" }),
      spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url, timeoutMillis: EXPORT_TIMEOUT }))],
    });
  }

  begin(requests: readonly Request[], headers: IncomingHttpHeaders): void {
    const parent = this.#propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
    for (const request of requests) this.#begun.set(request, { parent, startTime: Date.now() });
  }

  answered(policy: Policy, request: Request, reply: Reply): void {
    if (request.op !== "call" || !("decision" in reply)) return;
    const tool = knownTool(policy, request);
    const { parent = ROOT_CONTEXT, startTime = Date.now() } = this.#begun.get(request) ?? {};
    const isFailure = reply.code === "state_unavailable" || reply.code === "rule_error";
    const attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool ?? "_OTHER",
      "gen_ai.tool.call.id": request.id?.toString(),
      "gen_ai.agent.name": request.caller.agent,
      "gen_ai.conversation.id": request.run,
      "error.type": isFailure ? reply.code : undefined,
      "remit.decision": reply.decision,
      "remit.code": reply.code,
      "remit.rule": "rule" in reply ? reply.rule : undefined,
      "remit.execution": "execution" in reply ? reply.execution : undefined,
      "remit.policy": policy.digest(),
    };
    const name = tool === undefined ? "execute_tool" : `execute_tool ${tool}`;
    const span = this.#provider.getTracer("remit", version).startSpan(name, { startTime, attributes }, parent);
    if (isFailure) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(Date.now());
  }

  /** Sends what is left, if the collector takes it. */
  close(): Promise<void> {
    return this.#provider.shutdown().catch(() => {});
  }
}
