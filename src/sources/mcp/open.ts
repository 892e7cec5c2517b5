import { resolve } from "node:path";
import {
  type CallToolResult,
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import { version } from "../../../package.json";
import { LONGEST_TIMER } from "../../core/duration.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Definition } from "../../policy/lock.ts";
import type { McpSettings } from "../../policy/source-shape.ts";
import { type Call, type Connection, defineEach, NotSent, type Opening } from "../connection.ts";
import { httpUrl } from "../http.ts";
import { errorReply, parseIfJson } from "../reply.ts";
import { fill } from "../values.ts";
import { ChildTransport } from "./child.ts";
import { BrokenOff, RemoteTransport } from "./remote.ts";

/** Remit's own signal ends a request; the SDK's limit must not come first. */
const NO_TIMEOUT = LONGEST_TIMER;
const BRIEF = 1000;

export async function openMcp(settings: McpSettings, opening: Opening, signal: AbortSignal): Promise<Connection> {
  const running = new Set<Call>();
  const { client, transport } = await connect(settings, opening, signal, running);
  client.onclose = opening.lost;
  // The SDK does not subscribe again. A new connection does, unless this server ends each subscription at once.
  const since = performance.now();
  void client.autoOpenedSubscription?.closed.then(() =>
    (performance.now() - since > BRIEF ? opening.lost : opening.changed)(),
  );
  const explained = (error: unknown): never => {
    // The server has forgotten the session, does not like it any more, or may have been replaced.
    if (error instanceof SdkHttpError || error instanceof BrokenOff) opening.lost();
    throw explain(error, transport);
  };

  return {
    async discover(signal, wanted) {
      const offers = client.getServerCapabilities()?.tools !== undefined;
      const options = { signal, timeout: NO_TIMEOUT, cacheMode: "bypass" } as const;
      const tools = offers ? (await client.listTools(undefined, options).catch(explained)).tools : [];
      return defineEach(
        tools.map((tool) => [tool.name, tool]),
        define,
        wanted,
      );
    },
    async call(call) {
      const { name, signal, progress } = call;
      // Given the definition, the SDK neither looks for one nor sends the call a second time.
      const toolDefinition = { name, inputSchema: call.definition.schema } as Tool;
      const options = { signal, timeout: NO_TIMEOUT, toolDefinition, ...(progress && { onprogress: progress }) };
      running.add(call);
      try {
        const { content, structuredContent, isError } = await client.callTool(
          { name, arguments: call.arguments },
          options,
        );
        const result = { content, structuredContent, isError };
        return { result, value: dataOf(result) };
      } catch (error) {
        return error instanceof ProtocolError ? errorReply(error.message) : explained(error);
      } finally {
        running.delete(call);
      }
    },
    async read(method, params, signal) {
      return (await client.request({ method, params }, { signal, timeout: NO_TIMEOUT }).catch(explained)) as JsonObject;
    },
    close: () => transport.close(),
  };
}

/**
 * A command is offered the handshake first: some servers end, or stay silent, when a newer request comes before it.
 * Only one that refuses the handshake is started again for the newer protocol.
 */
async function connect(settings: McpSettings, opening: Opening, signal: AbortSignal, running: ReadonlySet<Call>) {
  async function attempt(mode: "legacy" | "auto") {
    const transport = transportFor(settings, opening);
    const client = new Client(
      { name: "remit", version },
      {
        capabilities: settings.sampling ? { sampling: {} } : {},
        versionNegotiation: { mode },
        // Its own logger would print the server's words to the terminal as they are.
        logger: { warn: (...words) => opening.warn(words.join(" ")) },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: opening.changed } },
      },
    );
    if (settings.sampling) {
      client.setRequestHandler("sampling/createMessage", async ({ params }) => {
        // The connection is one caller's own, so any of its calls leads to the right model.
        const [call] = running;
        if (!call?.sample) throw new Error("Sampling is possible only during a call from a client that offers it.");
        return (await call.sample(params)) as never;
      });
    }
    const giveUp = () => void transport.close();
    signal.addEventListener("abort", giveUp);
    try {
      await client.connect(transport, { signal, timeout: NO_TIMEOUT });
      return { client, transport };
    } catch (error) {
      await transport.close();
      throw explain(error, transport);
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }
  if (settings.url !== undefined) return attempt("auto");
  return attempt("legacy").catch((error) => (error instanceof ProtocolError ? attempt("auto") : Promise.reject(error)));
}

function transportFor(
  settings: McpSettings,
  { folder, headers, secrets, warn }: Opening,
): ChildTransport | RemoteTransport {
  if (settings.url !== undefined) {
    return new RemoteTransport(httpUrl(fill("url", settings.url, secrets)), headers);
  }
  const env = Object.entries(settings.env ?? {}).map(([name, value]) => [name, fill(name, value, secrets)]);
  return new ChildTransport({
    command: fill("command", settings.command ?? "", secrets),
    args: (settings.args ?? []).map((arg) => fill("args", arg, secrets)),
    env: Object.fromEntries(env),
    cwd: resolve(folder, fill("cwd", settings.cwd ?? ".", secrets)),
    log: (line) => line && warn(line),
  });
}

/** The SDK's messages quote what the server sent, which may be a whole page, or what `returns` must withhold. */
function explain(error: unknown, transport: ChildTransport | RemoteTransport): unknown {
  if (transport.failure) return transport.failure;
  if (error instanceof InsufficientScopeError) return new NotSent("it answered HTTP 403");
  if (error instanceof SdkHttpError) {
    const { status } = error.data;
    return new (status >= 400 && status < 500 ? NotSent : Error)(`it answered HTTP ${status}`);
  }
  if (error instanceof SdkError && error.cause) return explain(error.cause, transport);
  if (error instanceof SdkError) return new Error(`MCP failed: ${error.code.toLowerCase().replaceAll("_", " ")}`);
  return error instanceof Error && /^(Syntax|Zod)Error$/.test(error.name) ? new Error("its answer is not MCP") : error;
}

function define({ title, description, inputSchema, outputSchema, annotations }: Tool): Definition {
  return { title, description, schema: inputSchema, outputSchema, annotations } as Definition;
}

function dataOf({ content, structuredContent }: CallToolResult): Json | undefined {
  if (structuredContent !== undefined) return structuredContent as Json;
  const [only] = content;
  return content.length === 1 && only?.type === "text" ? parseIfJson(only.text) : undefined;
}
