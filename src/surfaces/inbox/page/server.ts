import type { Answer, Statement } from "../../../core/approval/action.ts";
import { type LogSlice, type Overview, type RefusalCode, signInText } from "../protocol.ts";
import { type Key, tokenFor } from "./key.ts";

const TIMEOUT = 30_000;

class Refused extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: RefusalCode): boolean {
  return error instanceof Refused && error.code === code;
}

type Query = Record<string, string | number | undefined>;

/** The inbox's server. The session is kept here and in no cookie, so another site's request cannot carry it. */
export class Server {
  #session: string | undefined;

  constructor(private readonly key: Key) {}

  overview(query: { search: string; limit: number; open: string | undefined }): Promise<Overview> {
    return this.#get("overview", query);
  }

  statement(id: string): Promise<Statement> {
    return this.#get("action", { id });
  }

  run(id: string, before: number | undefined): Promise<LogSlice> {
    return this.#get("run", { id, before });
  }

  history(before: number | undefined): Promise<LogSlice> {
    return this.#get("history", { before });
  }

  async answer(statement: Statement, answer: Answer): Promise<void> {
    await this.#signedIn("answer", { id: statement.id, token: await tokenFor(this.key, statement, answer) });
  }

  #get<T>(path: string, query: Query): Promise<T> {
    const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
    return this.#signedIn(`${path}?${new URLSearchParams(given)}`);
  }

  async #signedIn<T>(path: string, body?: object): Promise<T> {
    try {
      if (this.#session !== undefined) return await this.#send(path, body);
    } catch (error) {
      if (!hasCode(error, "signed_out")) throw error;
      this.#session = undefined;
    }
    const { challenge } = await this.#send<{ challenge: string }>("challenge", {});
    const proof = { key: this.key.public, challenge, signature: await this.key.sign(signInText(challenge)) };
    this.#session = (await this.#send<{ session: string }>("session", proof)).session;
    return this.#send(path, body);
  }

  async #send<T>(path: string, body: object | undefined): Promise<T> {
    const response = await fetch(`api/${path}`, {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      // Not `Authorization`, which a proxy in front of the inbox may need for a login of its own.
      headers: { "content-type": "application/json", "remit-session": this.#session ?? "" },
      signal: AbortSignal.timeout(TIMEOUT),
    }).catch(() => {
      throw new Error("The inbox's server cannot be reached.");
    });
    if (response.ok) return response.json();
    const { error = "", message = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
    throw new Refused(error, message);
  }
}
