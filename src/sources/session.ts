import { sameJson } from "../core/json.ts";
import { quote } from "../core/text.ts";
import type { Definition } from "../policy/lock.ts";
import type { Source } from "../policy/source.ts";
import type { Connection, HeaderValues } from "./connection.ts";
import { describeFailure, discoveryLimit, openSource, TimedOut, withinTime } from "./open.ts";
import type { Secrets } from "./secrets.ts";

/** After a failed start, calls get that failure for this long instead of each starting the source again. */
const RETRY_AFTER = 1000;

interface SessionOptions {
  readonly source: Source;
  /** The definitions in use, by their names at the source. */
  readonly locked: ReadonlyMap<string, Definition>;
  readonly folder: string;
  readonly headers: HeaderValues;
  readonly secrets: Secrets;
  warn(message: string): void;
  /** The set of absent tools is no longer what it was. */
  listChanged(): void;
}

/** One connection, with what is known of its definitions. */
interface Link {
  readonly connection: Promise<Connection>;
  /** The latest comparison with the lock, and until when it holds. */
  look?: { readonly done: Promise<Connection>; expires: number; state: "running" | "passed" | "failed" } | undefined;
  users: number;
  closed?: Promise<void>;
}

type Work<T> = (connection: Connection, signal: AbortSignal) => Promise<T>;

/** A source as one set of headers sees it: a connection that is reopened when lost, and its last discovery. */
export class Session {
  readonly secrets: Secrets;
  readonly #options: SessionOptions;
  readonly #links = new Set<Link>();
  readonly #ending = new AbortController();
  /** Tools that were once seen to differ from the lock. Changing back does not restore them. */
  readonly #changed = new Set<string>();
  #absent: ReadonlySet<string> = new Set();
  #link: Link | undefined;

  constructor(options: SessionOptions) {
    this.#options = options;
    this.secrets = options.secrets;
  }

  /** By the last discovery. */
  get absent(): ReadonlySet<string> {
    return this.#absent;
  }

  get isIdle(): boolean {
    return [...this.#links].every((link) => link.users === 0);
  }

  /** Whether `absent` is up to date. */
  get isVerified(): boolean {
    const look = this.#link?.look;
    return look?.state === "passed" && performance.now() < look.expires;
  }

  /**
   * Runs `work` on a connection that has been compared with the lock. One that hangs in `work` is replaced, and closed
   * when its other calls have ended. One that is only slow to start is left to finish.
   */
  async use<T>(limit: number, cancel: AbortSignal | undefined, work: Work<T>): Promise<T> {
    const link = this.#current();
    let hasBegun = false;
    link.users++;
    try {
      return await withinTime(limit, cancel, async (signal) => {
        const connection = await this.#verified(link);
        signal.throwIfAborted();
        hasBegun = true;
        return work(connection, signal);
      });
    } catch (error) {
      if (hasBegun && error instanceof TimedOut) this.#retire(link);
      throw error;
    } finally {
      link.users--;
      this.#closeIfRetired(link);
    }
  }

  async close(): Promise<void> {
    this.#ending.abort(new Error("Remit is shutting down"));
    await Promise.all([...this.#links].map((link) => this.#closeLink(link)));
  }

  #current(): Link {
    const link = this.#link;
    if (link?.look?.state === "failed" && performance.now() > link.look.expires) this.#retire(link);
    this.#link ??= this.#open();
    return this.#link;
  }

  #verified(link: Link): Promise<Connection> {
    if (link.look && performance.now() < link.look.expires) return link.look.done;
    const look: NonNullable<Link["look"]> = { done: this.#compare(link), expires: Infinity, state: "running" };
    link.look = look;
    look.done.then(
      () => Object.assign(look, { state: "passed", expires: performance.now() + this.#options.source.refresh }),
      (error) => {
        Object.assign(look, { state: "failed", expires: performance.now() + RETRY_AFTER });
        if (!this.#ending.signal.aborted) this.#warn(`It is unavailable: ${describeFailure(error)}.`);
      },
    );
    return look.done;
  }

  async #compare(link: Link): Promise<Connection> {
    const { source, locked, listChanged } = this.#options;
    const connection = await link.connection;
    const live = await withinTime(discoveryLimit(source), this.#ending.signal, (signal) =>
      connection.discover(signal, new Set(locked.keys())),
    );
    const absent = new Set(this.#changed);
    for (const [name, definition] of locked) {
      const found = live.tools.get(name);
      if (found && sameJson(this.secrets.redact(found), definition)) continue;
      absent.add(name);
      if (found) this.#changed.add(name);
      const what = found ? "differs from the lock" : "is gone";
      if (!this.#absent.has(name)) {
        this.#warn(`${quote(name)} ${what}, so it is absent. Review it with \`remit sync\`, then restart.`);
      }
    }
    const isSame = absent.size === this.#absent.size && [...absent].every((name) => this.#absent.has(name));
    this.#absent = absent;
    if (!isSame) listChanged();
    return connection;
  }

  #open(): Link {
    const { source, folder, headers, secrets } = this.#options;
    const opening = {
      folder,
      headers,
      secrets,
      headerNames: [...source.headers.keys()],
      timeout: source.timeout,
      warn: (line: string) => this.#warn(line),
      changed: () => {
        link.look = undefined;
      },
      lost: () => this.#retire(link),
    };
    const connection = withinTime(discoveryLimit(source), this.#ending.signal, (signal) =>
      openSource(source, opening, signal),
    );
    const link: Link = { connection, users: 0 };
    this.#links.add(link);
    return link;
  }

  #retire(link: Link): void {
    if (this.#link === link) this.#link = undefined;
    this.#closeIfRetired(link);
  }

  #closeIfRetired(link: Link): void {
    if (link !== this.#link && link.users === 0) void this.#closeLink(link);
  }

  async #closeLink(link: Link): Promise<void> {
    link.closed ??= link.connection.then((connection) => connection.close()).catch(() => {});
    await link.closed;
    this.#links.delete(link);
  }

  #warn(message: string): void {
    this.#options.warn(this.secrets.redact(message));
  }
}
