import type { IncomingMessage, ServerResponse } from "node:http";
import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { member } from "../../core/json.ts";
import type { Decision } from "../../core/reply.ts";
import { writeReplies } from "../../wire/json-writer.ts";
import { replyJson } from "../../wire/reply.ts";
import { readBody, readJsonBody } from "../http/body.ts";
import type { App, NodeEnv } from "../http/listen.ts";
import { HttpRefusal, refusalOf } from "../http/refusal.ts";
import { configuration, type Evaluator, evaluation, evaluations } from "./authzen.ts";
import { NDJSON, requestsIn, splitBody } from "./batch.ts";
import type { Client } from "./client.ts";
import type { Service } from "./service.ts";

const DECIDE = "/v1/decide";

interface RouteOptions {
  authenticate(request: IncomingMessage): Client | Promise<Client>;
  readonly maxBody: number;
  readonly allowOrigin: readonly string[] | undefined;
  warn(line: string): void;
}

export function routes(service: Service, { authenticate, maxBody, allowOrigin, warn }: RouteOptions): App {
  const app = new Hono<NodeEnv>();

  function refusalFor(error: unknown, route: string): HttpRefusal {
    const refusal = refusalOf(error, route, warn);
    service.refused(refusal.status);
    return refusal;
  }

  /** Nothing of a body is read before its sender is known. This is no middleware, since that slows every route. */
  const guarded =
    (route: (client: Client, context: Context<NodeEnv>) => Response | Promise<Response>) =>
    async (context: Context<NodeEnv>) => {
      const client = await authenticate(context.env.incoming);
      service.admit(client);
      return route(client, context);
    };

  /** Gives the reply's content type and body. */
  async function decide(client: Client, incoming: IncomingMessage): Promise<[type: string, body: string]> {
    const batch = splitBody(await readBody(incoming, maxBody), incoming.headers["content-type"]);
    const { form, items } = batch;
    service.chargeBatch(client, items.length);
    const requests = requestsIn(batch, client.caller);
    const replies = await service.answer(client, requests, incoming.headers);
    if (form === "array") return ["application/json", `[${replies.map(replyJson).join()}]\n`];
    let lines = "";
    writeReplies(replies, (bytes) => {
      lines += bytes.toString();
    });
    return [form === "lines" ? NDJSON : "application/json", lines];
  }

  async function decideThroughHono(client: Client, { env }: Context<NodeEnv>): Promise<Response> {
    const [type, body] = await decide(client, env.incoming);
    return new Response(body, { headers: { "content-type": type } });
  }

  async function decideDirectly(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    try {
      const client = await authenticate(incoming);
      service.admit(client);
      const [type, body] = await decide(client, incoming);
      outgoing.writeHead(200, ["content-type", type, "content-length", Buffer.byteLength(body)]).end(body);
    } catch (error) {
      refusalFor(error, `POST ${DECIDE}`).send(outgoing);
    }
  }

  /** Nearly all traffic is this one route. Only a browser needs hono for it, for CORS. */
  function shortcut(incoming: IncomingMessage, outgoing: ServerResponse): boolean {
    const isPlain = incoming.url === DECIDE && incoming.method === "POST" && incoming.headers.origin === undefined;
    if (isPlain) void decideDirectly(incoming, outgoing);
    return isPlain;
  }

  const authzen = (evaluate: typeof evaluation) =>
    guarded(async (client, context) => {
      const { incoming } = context.env;
      const body = await readJsonBody(incoming, maxBody);
      const items = member(body, "evaluations");
      service.chargeBatch(client, Array.isArray(items) ? items.length : 1);
      const { gate } = service;
      const evaluator: Evaluator = {
        client,
        policy: gate.policy,
        decide: async (requests) => (await service.answer(client, requests, incoming.headers, gate)) as Decision[],
      };
      return context.json(await evaluate(body, evaluator));
    });

  function metrics({ isHost }: Client): Response {
    if (!isHost) throw new HttpRefusal(403, "forbidden", "Metrics need the service token.");
    return new Response(service.metricsText(), { headers: { "content-type": "text/plain; version=0.0.4" } });
  }

  async function mcp(client: Client, { req, env }: Context<NodeEnv>): Promise<Response> {
    const body = req.method === "POST" ? await readBody(env.incoming, maxBody) : undefined;
    return (await service.mcp()).serve(client, req.raw, body);
  }

  function noRoute(_: Client, { req }: Context<NodeEnv>): Response {
    const allow = app.routes.flatMap(({ path, method }) => (path === req.path ? method : [])).join(", ");
    if (allow !== "") throw new HttpRefusal(405, "method_not_allowed", `Use ${allow}.`, { allow });
    throw new HttpRefusal(404, "not_found", "There is no such path. /openapi.json lists them.");
  }

  if (allowOrigin) app.use(cors({ origin: [...allowOrigin], exposeHeaders: ["mcp-session-id", "retry-after"] }));
  app.use("/access/*", async (context, next) => {
    await next();
    context.header("x-request-id", context.req.header("x-request-id"));
  });
  app
    .get("/healthz", (context) => context.json({ ok: true }))
    .get("/readyz", async (context) => {
      const readiness = await service.readiness();
      return context.json(readiness, readiness.ready ? 200 : 503);
    })
    .get("/openapi.json", async (context) => context.json((await import("./openapi.ts")).DESCRIPTION))
    .get("/.well-known/authzen-configuration", (context) => {
      const scheme = context.req.header("x-forwarded-proto") === "https" ? "https" : "http";
      return context.json(configuration(`${scheme}://${context.req.header("host")}`) as object);
    })
    .post(DECIDE, guarded(decideThroughHono))
    .post("/access/v1/evaluation", authzen(evaluation))
    .post("/access/v1/evaluations", authzen(evaluations))
    .get("/metrics", guarded(metrics))
    .on(["POST", "GET", "DELETE"], "/mcp", guarded(mcp))
    .notFound(guarded(noRoute))
    .onError((error, { req }) => refusalFor(error, `${req.method} ${req.path}`).response());
  return { fetch: app.fetch, shortcut };
}
