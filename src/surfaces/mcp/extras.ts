import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { whyNotGiven } from "../../core/access.ts";
import { itemsOf, type JsonObject, member } from "../../core/json.ts";
import type { Grant } from "../../core/policy.ts";
import type { Caller } from "../../core/request.ts";
import type { Gate } from "../../gate/gate.ts";
import type { Upstream } from "../../sources/upstream.ts";

const MOST_PAGES = 64;
const KEYS = { resources: "uri", prompts: "name" } as const;
type Kind = keyof typeof KEYS;

/** A source with the grants that name it as a whole. */
export interface Granted {
  readonly upstream: Upstream;
  readonly grants: readonly Grant[];
}

/** Resources and prompts move data outside any tool call, so a caller has only those that the policy names. */
export class Extras {
  readonly #gate: Gate;
  readonly #caller: Caller;
  readonly #run: string | undefined;
  readonly #upstreams: readonly Upstream[];

  constructor(gate: Gate, sources: readonly Granted[], caller: Caller, run: string | undefined) {
    const has = ({ upstream, grants }: Granted) => whyNotGiven(grants, upstream.source.needs, caller) === undefined;
    this.#gate = gate;
    this.#caller = caller;
    this.#run = run;
    this.#upstreams = sources.filter(has).map(({ upstream }) => upstream);
  }

  serveOn(server: Server): void {
    if (this.#offers("resources")) {
      server.registerCapabilities({ resources: {} });
      server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
      server.setRequestHandler("resources/list", (_, { mcpReq }) => this.#list("resources", mcpReq.signal));
      server.setRequestHandler("resources/read", async ({ params: { uri } }, { mcpReq }) => {
        const upstream = await this.#admit("resources", uri);
        if (!upstream) throw new ResourceNotFoundError(uri);
        const { contents } = await upstream.read(this.#caller, "resources/read", { uri }, mcpReq.signal);
        return { contents } as never;
      });
    }
    if (this.#offers("prompts")) {
      server.registerCapabilities({ prompts: {} });
      server.setRequestHandler("prompts/list", (_, { mcpReq }) => this.#list("prompts", mcpReq.signal));
      server.setRequestHandler("prompts/get", async ({ params: { name, arguments: args } }, { mcpReq }) => {
        const upstream = await this.#admit("prompts", name);
        if (!upstream) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such prompt.");
        const prompt = await upstream.read(this.#caller, "prompts/get", { name, arguments: args }, mcpReq.signal);
        return { description: prompt.description, messages: prompt.messages } as never;
      });
    }
  }

  #offers(kind: Kind): boolean {
    return this.#upstreams.some((upstream) => named(upstream, kind).length > 0);
  }

  #holder(kind: Kind, key: unknown): Upstream | undefined {
    return this.#upstreams.find((upstream) => named(upstream, kind).includes(key as string));
  }

  /** Logs a read before it goes out. A name that the policy lacks is the client's own text, and is left out. */
  async #admit(kind: Kind, key: string): Promise<Upstream | undefined> {
    const upstream = this.#holder(kind, key);
    const noun = kind === "resources" ? "resource" : "prompt";
    const verdict = upstream
      ? ({ decision: "allow", target: { source: upstream.source.name, [noun]: key } } as const)
      : ({ decision: "deny", why: `The caller has no such ${noun}.` } as const);
    if (await this.#gate.logRead(this.#caller, this.#run, verdict)) return upstream;
    throw new ProtocolError(ProtocolErrorCode.InternalError, "The gate cannot use its log. Try again later.");
  }

  /** A source that is down adds nothing, and leaves the others' entries listed. */
  async #list(kind: Kind, signal: AbortSignal): Promise<never> {
    const offering = this.#upstreams.filter((upstream) => named(upstream, kind).length > 0);
    const lists = await Promise.all(offering.map((upstream) => this.#listOf(upstream, kind, signal).catch(() => [])));
    return { [kind]: lists.flat() } as never;
  }

  async #listOf(upstream: Upstream, kind: Kind, signal: AbortSignal) {
    const found = [];
    let params: JsonObject | undefined = {};
    for (let pages = 0; params && pages < MOST_PAGES; pages++) {
      const page: JsonObject = await upstream.read(this.#caller, `${kind}/list`, params, signal);
      const entries = itemsOf(page[kind]);
      found.push(...entries.filter((entry) => this.#holder(kind, member(entry, KEYS[kind])) === upstream));
      params = page.nextCursor === undefined ? undefined : { cursor: page.nextCursor };
    }
    return found;
  }
}

function named({ source }: Upstream, kind: Kind): readonly string[] {
  return (source.kind === "mcp" && source.settings[kind]) || [];
}
