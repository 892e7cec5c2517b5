import type { JsonObject } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import { shorten, visible } from "../core/text.ts";
import type { Definition } from "../policy/lock.ts";
import type { Source } from "../policy/source.ts";
import { type Call, type Connection, type HeaderValues, NotSent, type Reading, type Reply } from "./connection.ts";
import { describeFailure } from "./open.ts";
import { Secrets } from "./secrets.ts";
import { Session } from "./session.ts";
import { fillHeaders } from "./values.ts";

/** Past this many sessions of one source, the idle one that was used longest ago is closed. */
const MOST_SESSIONS = 64;
/** How long a list of tools waits for a source that is still starting. */
const LISTING_WAIT = 10_000;
const NONE: ReadonlySet<string> = new Set();

interface UpstreamOptions {
  readonly folder: string;
  warn(message: string): void;
  listChanged(): void;
}

/** No reply came. The message is Remit's own account, with secrets cut out. */
export class SourceFailure extends Error {
  constructor(
    reason: string,
    /** Whether the call may have reached the source. */
    readonly wasSent: boolean,
  ) {
    super(reason);
  }
}

/** One request's own view of a source. */
interface Visit {
  readonly session: Session;
  readonly headers: HeaderValues;
  redact<T>(value: T): T;
}

/** One source at run time, for all callers. */
export class Upstream {
  readonly source: Source;
  readonly #locked: ReadonlyMap<string, Definition>;
  readonly #options: UpstreamOptions;
  /** Least recently used first. */
  readonly #sessions = new Map<string, Session>();

  constructor(source: Source, locked: ReadonlyMap<string, Definition>, options: UpstreamOptions) {
    this.source = source;
    this.#locked = locked;
    this.#options = options;
  }

  /** The tools whose live definitions are not the locked ones. A source that is down keeps its tools listed. */
  async absentFor(caller: Caller): Promise<ReadonlySet<string>> {
    let session: Session | undefined;
    try {
      session = this.#enter(caller).session;
      if (!session.isVerified) {
        await session.use(Math.min(this.source.timeout, LISTING_WAIT), undefined, async () => {});
      }
    } catch {
      // Calling one of its tools says what is wrong.
    }
    return session?.absent ?? NONE;
  }

  /** Sends the call at most once, and only to a connection whose definition of the tool is the locked one. */
  call(caller: Caller, call: Omit<Call, "definition" | "headers">): Promise<Reply> {
    const { progress, sample } = call;
    return this.#ask(caller, call.signal, (connection, signal, { session, headers, redact }) => {
      const definition = this.#locked.get(call.name);
      if (!definition || session.absent.has(call.name)) throw new NotSent("its definition of the tool has changed");
      return connection.call({
        ...call,
        definition,
        headers,
        signal,
        progress: progress && ((update) => progress(redact(update))),
        sample: sample && ((params) => sample(redact(params))),
      });
    });
  }

  read(caller: Caller, method: Reading, params: JsonObject, cancel: AbortSignal): Promise<JsonObject> {
    return this.#ask(caller, cancel, async (connection, signal) => connection.read?.(method, params, signal) ?? {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
  }

  async #ask<T>(
    caller: Caller,
    cancel: AbortSignal,
    work: (connection: Connection, signal: AbortSignal, visit: Visit) => Promise<T>,
  ): Promise<T> {
    let visit: Visit | undefined;
    let hasBegun = false;
    try {
      const entered = this.#enter(caller);
      visit = entered;
      const answer = await entered.session.use(this.source.timeout, cancel, (connection, signal) => {
        hasBegun = true;
        return work(connection, signal, entered);
      });
      return entered.redact(answer);
    } catch (error) {
      const reason = describeFailure(error);
      const neverLeft = error instanceof NotSent || /^(connect|getaddrinfo) E[A-Z_]+/.test(reason);
      throw new SourceFailure(visit?.redact(reason) ?? reason, hasBegun && !neverLeft);
    }
  }

  #enter(caller: Caller): Visit {
    const secrets = new Secrets();
    const headers = fillHeaders(this.source.headers, caller, secrets);
    const key = this.#keyOf(caller, headers);
    const session = this.#sessions.get(key) ?? this.#newSession(headers, secrets);
    this.#sessions.delete(key);
    this.#sessions.set(key, session);
    return { session, headers, redact: (value) => session.secrets.redact(secrets.redact(value)) };
  }

  /** Callers share a session only where the source cannot tell them apart, or is not asked for its definitions. */
  #keyOf(caller: Caller, headers: HeaderValues): string {
    const { kind, settings } = this.source;
    if (kind === "mcp" && settings.sampling) return JSON.stringify([headers, caller.tenant, caller.id]);
    const described = kind === "openapi" ? settings.spec : kind === "graphql" ? settings.schema : undefined;
    return described === undefined || /^(https?:|\$\{)/i.test(described) ? JSON.stringify(headers) : "";
  }

  #newSession(headers: HeaderValues, secrets: Secrets): Session {
    // A burst may have left many more than the limit, since busy ones stay.
    for (const [key, session] of this.#sessions) {
      if (this.#sessions.size < MOST_SESSIONS) break;
      if (session.isIdle && this.#sessions.delete(key)) void session.close();
    }
    const { folder, listChanged } = this.#options;
    const warn = (message: string) => this.#options.warn(visible(`[${this.source.name}] ${shorten(message, 2000)}`));
    return new Session({ source: this.source, locked: this.#locked, folder, headers, secrets, warn, listChanged });
  }
}
