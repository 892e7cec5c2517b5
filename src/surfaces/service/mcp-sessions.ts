import { type Server, WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/server";
import { randomHex } from "../../core/crypto.ts";
import { DAY } from "../../core/duration.ts";
import { canonicalJson, type JsonObject, member } from "../../core/json.ts";
import { callerKey } from "../../core/request.ts";
import type { Gate } from "../../gate/gate.ts";
import { isId } from "../../wire/fields.ts";
import { HttpRefusal } from "../http/refusal.ts";
import type { Gateway } from "../mcp/gateway.ts";
import type { Client } from "./client.ts";

interface Connection {
  readonly gateway: Gateway;
  readonly server: Server;
  readonly transport: Transport;
}

interface Session {
  readonly id: string;
  readonly client: Client;
  /** Its caller's key. */
  readonly owner: string;
  /** The run that was made for it, unless its client brought one. */
  readonly ownRun: string | undefined;
  readonly initialize: JsonObject;
  /** One for each policy that it has been used under, oldest first. The earlier ones only finish their calls. */
  readonly connections: Connection[];
  ready: Promise<unknown>;
  hasCalls: boolean;
  lastUsed: number;
}

const MAX_SESSIONS = 10_000;
const MAX_PER_CALLER = 256;
const MAX_INITIALIZE_LENGTH = 16_384;
const KEPT_CONNECTIONS = 3;
const HANDSHAKE = { accept: "application/json, text/event-stream", "content-type": "application/json" };

/** The sessions of clients from before MCP 2026-07-28. Each serves only the client that opened it. */
export class Sessions {
  /** Least recently used first. */
  readonly #sessions = new Map<string, Session>();

  constructor(private readonly current: () => { gate: Gate; gateway: Gateway }) {}

  async open(client: Client, request: Request, initialize: JsonObject): Promise<Response> {
    if (JSON.stringify(initialize).length > MAX_INITIALIZE_LENGTH) {
      throw new HttpRefusal(413, "too_large", `"initialize" is limited to ${MAX_INITIALIZE_LENGTH} characters.`);
    }
    const owner = callerKey(client.caller ?? {});
    this.#makeRoom(owner);
    const session: Session = {
      id: randomHex(16),
      client,
      owner,
      ownRun: client.run === undefined && client.namesRuns ? `mcp-${randomHex(8)}` : undefined,
      initialize,
      connections: [],
      ready: Promise.resolve(),
      hasCalls: false,
      lastUsed: Date.now(),
    };
    const response = await this.#connect(session, request);
    if (response.headers.has("mcp-session-id")) this.#sessions.set(session.id, session);
    return response;
  }

  async serve(id: string, client: Client, request: Request, message: JsonObject | undefined): Promise<Response> {
    const session = this.#sessions.get(id);
    if (session === undefined || canonicalJson(session.client) !== canonicalJson(client)) {
      throw new HttpRefusal(404, "not_found", "There is no such session. Initialize a new one.");
    }
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    session.lastUsed = Date.now();
    session.hasCalls ||= message?.method === "tools/call";
    if (session.connections.at(-1)?.gateway !== this.current().gateway) {
      session.ready = this.#reconnect(session, request);
    }
    await session.ready;
    const { transport } = session.connections.at(-1) as Connection;
    const response = await transport.handleRequest(request, { parsedBody: message });
    if (message?.method === "notifications/cancelled") cancel(session, member(message.params, "requestId"));
    if (message?.method === "tools/call" && response.ok) {
      // No stream can be resumed here, so a client that drops one has left its call.
      const left = () => cancel(session, message.id);
      if (request.signal.aborted) left();
      else request.signal.addEventListener("abort", left);
    }
    if (request.method === "DELETE" && response.ok) await this.#end(session);
    return response;
  }

  listChanged(): void {
    for (const { server } of this.#connections()) server.sendToolListChanged().catch(() => {});
  }

  closeStreams(): void {
    for (const { transport } of this.#connections()) transport.closeStandaloneSSEStream();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => this.#end(session)));
  }

  async #connect(session: Session, request: Request): Promise<Response> {
    const { id, client, ownRun, connections, initialize } = session;
    const { gateway } = this.current();
    const server = gateway.server(client.caller ?? {}, ownRun ?? client.run, client.isHost);
    const transport = new Transport({ sessionIdGenerator: () => id });
    connections.push({ gateway, server, transport });
    await server.connect(transport);
    return transport.handleRequest(request, { parsedBody: initialize });
  }

  /** Repeats the handshake under the new policy. Ending the session instead would shed its run's labels. */
  async #reconnect(session: Session, { url }: Request): Promise<void> {
    session.connections.at(-1)?.transport.closeStandaloneSSEStream();
    if (session.connections.length >= KEPT_CONNECTIONS) void session.connections.shift()?.server.close();
    await (await this.#connect(session, new Request(url, { method: "POST", headers: HANDSHAKE }))).text();
  }

  #makeRoom(owner: string): void {
    const idleBefore = Date.now() - DAY;
    const own: Session[] = [];
    for (const session of this.#sessions.values()) {
      if (session.lastUsed < idleBefore) void this.#end(session);
      else if (session.owner === owner) own.push(session);
    }
    for (const session of own.slice(0, 1 - MAX_PER_CALLER)) void this.#end(session);
    if (this.#sessions.size >= MAX_SESSIONS) throw new HttpRefusal(503, "busy", "There are too many sessions.");
  }

  async #end({ id, client: { caller = {} }, ownRun, hasCalls, connections }: Session): Promise<void> {
    this.#sessions.delete(id);
    await Promise.allSettled(connections.map(({ server }) => server.close()));
    if (ownRun !== undefined && hasCalls) {
      await this.current().gate.answer({ op: "end", id: null, caller, run: ownRun });
    }
  }

  #connections(): Connection[] {
    return [...this.#sessions.values()].flatMap(({ connections }) => connections.slice(-1));
  }
}

/** The call may have begun under an earlier policy. The SDK would keep its stream open for the rest of the session. */
function cancel({ connections }: Session, requestId: unknown): void {
  if (!isId(requestId)) return;
  for (const { transport } of connections) {
    transport.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
    transport.closeSSEStream(requestId);
  }
}
