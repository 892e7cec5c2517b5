import { createMcpHandler, INVALID_REQUEST, type McpServerFactory, PARSE_ERROR } from "@modelcontextprotocol/server";
import { isObject } from "../../core/json.ts";
import type { Gate } from "../../gate/gate.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { isId } from "../../wire/fields.ts";
import { Unreadable } from "../../wire/limits.ts";
import { invalidRequest } from "../../wire/request.ts";
import { jsonOf } from "../http/body.ts";
import { Gateway, type GatewayOptions } from "../mcp/gateway.ts";
import type { Client } from "./client.ts";
import { Sessions } from "./mcp-sessions.ts";

/** How long the calls that began under a replaced policy may go on running. */
const RETIREMENT = 10 * 60_000;

/** The gateway over Streamable HTTP. Legacy clients get sessions; modern requests stand alone. */
export class McpEndpoint {
  #gate: Gate;
  #gateway: Gateway;
  readonly #options: GatewayOptions;
  readonly #retiring = new Set<Gateway>();
  readonly #serverFor: McpServerFactory = ({ authInfo }) => {
    const { caller = {}, run, isHost } = (authInfo?.extra?.client ?? { isHost: false }) as Client;
    return this.#gateway.server(caller, run, isHost);
  };
  readonly #requests = createMcpHandler(this.#serverFor);
  /** Apart from the rest, so that these endless streams can be closed while calls finish. */
  readonly #subscriptions = createMcpHandler(this.#serverFor);
  readonly #sessions = new Sessions(() => ({ gate: this.#gate, gateway: this.#gateway }));

  constructor(gate: Gate, loaded: LoadedPolicy, options: GatewayOptions) {
    this.#options = { ...options, listChanged: () => this.#listChanged() };
    this.#gate = gate;
    this.#gateway = new Gateway(gate, loaded, this.#options);
  }

  /** Only a POST has a `body`. */
  async serve(client: Client, request: Request, body: Buffer | undefined): Promise<Response> {
    const message = body && jsonOf(body);
    if (message instanceof Unreadable) return this.#refuse(client, PARSE_ERROR, message.problem, message.id);
    if (message !== undefined && !isObject(message)) {
      return this.#refuse(client, INVALID_REQUEST, "Send one JSON object, and no batch.", null);
    }
    if (message?.method === "initialize") return this.#sessions.open(client, request, message);
    const session = request.headers.get("mcp-session-id");
    if (session !== null) return this.#sessions.serve(session, client, request, message);
    const handler = message?.method === "subscriptions/listen" ? this.#subscriptions : this.#requests;
    const authInfo = { token: "", clientId: "", scopes: [], extra: { client } };
    return handler.fetch(request, { parsedBody: message, authInfo });
  }

  switchTo(gate: Gate, loaded: LoadedPolicy): void {
    const old = this.#gateway;
    this.#gate = gate;
    this.#gateway = new Gateway(gate, loaded, this.#options);
    // A call that waits for an approver must not run later under the old policy.
    old.stopWaiting();
    this.#retiring.add(old);
    setTimeout(() => old.close().finally(() => this.#retiring.delete(old)), RETIREMENT).unref();
    this.#listChanged();
  }

  async windDown(): Promise<void> {
    this.#gateway.stopWaiting();
    this.#sessions.closeStreams();
    await this.#subscriptions.close();
  }

  async close(): Promise<void> {
    await Promise.all([this.#gateway, ...this.#retiring].map((gateway) => gateway.close()));
    await Promise.all([this.#requests.close(), this.#sessions.close()]);
  }

  #listChanged(): void {
    this.#subscriptions.notify.toolsChanged();
    this.#sessions.listChanged();
  }

  async #refuse({ caller }: Client, code: number, message: string, id: unknown): Promise<Response> {
    await this.#gate.answer(invalidRequest(message, id, caller));
    return Response.json({ jsonrpc: "2.0", id: isId(id) ? id : null, error: { code, message } }, { status: 400 });
  }
}
