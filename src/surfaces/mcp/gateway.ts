import { setMaxListeners } from "node:events";
import { CLIENT_CAPABILITIES_META_KEY, type ClientCapabilities, Server, type Tool } from "@modelcontextprotocol/server";
import { version } from "../../../package.json";
import { toolsOf } from "../../core/access.ts";
import { type Json, type JsonObject, member } from "../../core/json.ts";
import { toolOf } from "../../core/listing.ts";
import type { Denied } from "../../core/reply.ts";
import type { Caller, Request } from "../../core/request.ts";
import type { Gate } from "../../gate/gate.ts";
import { sourceGrants } from "../../policy/compile.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { Upstream } from "../../sources/upstream.ts";
import { requestFromValue } from "../../wire/request.ts";
import { Extras, type Granted } from "./extras.ts";
import { refusalResult } from "./results.ts";
import { type Peer, Rounds } from "./rounds.ts";
import { type Surroundings, ToolCall } from "./tool-call.ts";

/** Just under the 60 seconds after which the official clients give a request up. */
const DEFAULT_WAIT = 50_000;
const DRIFTED = "Its definition at the source differs from the lock.";

export interface GatewayOptions {
  /** How long a call waits for approvers, in milliseconds. */
  readonly wait?: number | undefined;
  /** Tells the operator. The text is safe to print. */
  warn(message: string): void;
  /** A tool has become absent, or present again. */
  listChanged?(): void;
}

/** A policy's sources behind its gate, for any number of callers and any transport. */
export class Gateway {
  /** Whether any client has called a tool yet. */
  hasCalls = false;
  readonly #around: Surroundings;
  readonly #sources: readonly Granted[];
  readonly #rounds = new Rounds();
  readonly #leaving = new AbortController();

  /** Nothing is started until a caller who has one of a source's tools lists or calls them. */
  constructor(gate: Gate, { folder, document, links }: LoadedPolicy, options: GatewayOptions) {
    const { wait = DEFAULT_WAIT, warn, listChanged = () => {} } = options;
    const targets = new Map<string, { upstream: Upstream; name: string }>();
    this.#sources = [...links.sources.values()].map((source) => {
      const routes = [...links.routes].filter(([, route]) => route.source === source);
      const locked = new Map(routes.map(([, { name, definition }]) => [name, definition]));
      const upstream = new Upstream(source, locked, { folder, warn, listChanged });
      for (const [tool, { name }] of routes) targets.set(tool, { upstream, name });
      return { upstream, grants: sourceGrants(document, source.name) };
    });
    setMaxListeners(0, this.#leaving.signal);
    this.#around = { gate, targets, wait, warn, leaving: this.#leaving.signal };
  }

  /**
   * An MCP server for one caller and run, in either era. It is cheap enough to make for each request. Only a client that
   * `isHost` is asked to confirm a call.
   */
  server(caller: Caller, run: string | undefined, isHost = true): Server {
    // Lists are not given cache hints, and the SDK's default is the one they need: private, and stale at once.
    const server = new Server({ name: "remit", version }, { capabilities: { tools: { listChanged: true } } });
    server.setRequestHandler("tools/list", async () => ({ tools: await this.#list(caller) }));
    server.setRequestHandler("tools/call", ({ params }, context) => {
      const { id, envelope } = context.mcpReq;
      const declared = member(envelope, CLIENT_CAPABILITIES_META_KEY) as ClientCapabilities | undefined;
      const offered = declared ?? server.getClientCapabilities() ?? {};
      const client = isHost ? offered : { ...offered, elicitation: undefined };
      const call = { caller, run, name: params.name, arguments: (params.arguments ?? {}) as Json };
      const request = requestFromValue({ id, tool: params.name, arguments: params.arguments, run }, caller);
      return this.#rounds.serve(call, context, async (peer) =>
        server.projectCallToolResult(await this.#call(request, peer, client), undefined),
      );
    });
    new Extras(this.#around.gate, this.#sources, caller, run).serveOn(server);
    return server;
  }

  /** Calls that wait for a person end without running. Those that are running may finish. */
  stopWaiting(): void {
    this.#leaving.abort();
    this.#rounds.cancelAll();
  }

  /** Ends the sources' processes and connections. The gate stays open. */
  async close(): Promise<void> {
    this.stopWaiting();
    await Promise.all(this.#sources.map(({ upstream }) => upstream.close()));
  }

  async #list(caller: Caller): Promise<Tool[]> {
    const { gate, targets } = this.#around;
    const served = toolsOf(gate.policy, caller).filter(({ name }) => targets.has(name));
    const drifted = await Promise.all(served.map(({ name }) => this.#hasDrifted(name, caller)));
    return served
      .filter((_, index) => !drifted[index])
      .map(({ name, description, mutates, listedSchema }) => ({
        name,
        description,
        inputSchema: inputSchemaOf(listedSchema()),
        // Some clients skip their own prompt on this hint, so it is the policy's word and not the source's.
        annotations: { readOnlyHint: !mutates },
      }));
  }

  async #call(request: Request, peer: Peer, client: ClientCapabilities) {
    this.hasCalls = true;
    if (request.op !== "call") return refusalResult((await this.#around.gate.answer(request)) as Denied);
    const hasDrifted = await this.#hasDrifted(request.tool, request.caller);
    return new ToolCall(this.#around, hasDrifted ? { ...request, absent: DRIFTED } : request, peer, client).result();
  }

  /** A tool that the caller lacks anyway does not make Remit touch its source. */
  async #hasDrifted(name: string, caller: Caller): Promise<boolean> {
    const target = this.#around.targets.get(name);
    if (!target || !toolOf(this.#around.gate.policy, caller, name)) return false;
    return (await target.upstream.absentFor(caller)).has(target.name);
  }
}

/** The 1.x client refuses the whole list if one argument's schema is `true` or `false`. */
function inputSchemaOf(schema: JsonObject): Tool["inputSchema"] {
  const spelledOut = (each: Json | undefined) => (each === true ? {} : each === false ? { not: {} } : each);
  const properties = Object.entries(schema.properties ?? {}).map(([name, each]) => [name, spelledOut(each)]);
  return { ...schema, type: "object", properties: Object.fromEntries(properties) };
}
