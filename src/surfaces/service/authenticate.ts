import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { sha256 } from "../../core/crypto.ts";
import type { Caller } from "../../core/request.ts";
import { readCaller } from "../../wire/caller.ts";
import { copyJson } from "../../wire/copy.ts";
import { readName } from "../../wire/fields.ts";
import { Unreadable } from "../../wire/limits.ts";
import { jsonOf } from "../http/body.ts";
import { HttpRefusal } from "../http/refusal.ts";
import type { SecretKind } from "../secret.ts";
import type { Client } from "./client.ts";
import { Strangers } from "./strangers.ts";

export const SERVICE_TOKEN: SecretKind = {
  what: "service token",
  variable: "REMIT_TOKEN",
  defaultName: "token",
  make: () => `remit_${randomBytes(32).toString("base64url")}`,
};

/** Rejects with an `HttpRefusal`. */
export type EndUsers = (token: string) => Promise<Client>;

const HOST: Client = { isHost: true, caller: undefined, run: undefined, namesRuns: true };

/** Throws or rejects with an `HttpRefusal`. It gives a promise for all but the service token. */
export function authenticator(serviceToken: string, endUsers: EndUsers | undefined) {
  const secret = Buffer.from(serviceToken);
  const strangers = new Strangers();
  async function endUser(token: string): Promise<Client> {
    if (token === "") throw unauthorized("Send a token, as `Authorization: Bearer TOKEN`.");
    if (endUsers === undefined) throw unauthorized("The token is wrong.");
    return endUsers(token);
  }
  return ({ headers, socket }: IncomingMessage): Client | Promise<Client> => {
    const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
    if (isSecret(Buffer.from(token), secret)) return withHeaders(HOST, headers);
    return strangers
      .check(socket.remoteAddress ?? "", sha256(token), () => endUser(token))
      .then((client) => withHeaders(client, headers));
  };
}

/** Takes as long for a wrong length as for a wrong byte. */
function isSecret(given: Buffer, secret: Buffer): boolean {
  const fits = given.length === secret.length;
  return timingSafeEqual(fits ? given : secret, secret) && fits;
}

export function unauthorized(message: string): HttpRefusal {
  return new HttpRefusal(401, "unauthorized", message, { "www-authenticate": 'Bearer realm="remit"' });
}

/** MCP has no field for a caller or a run, so headers may name them. */
function withHeaders(client: Client, { "remit-caller": caller, "remit-run": run }: IncomingHttpHeaders): Client {
  if (caller === undefined && run === undefined) return client;
  if (caller !== undefined && !client.isHost) {
    throw new HttpRefusal(403, "forbidden", "Only a host may name the caller.");
  }
  try {
    return {
      ...client,
      caller: caller === undefined ? client.caller : callerIn(bytesOf(caller)),
      run: run === undefined || !client.namesRuns ? client.run : readName(bytesOf(run).toString(), "Remit-Run"),
    };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new HttpRefusal(400, "invalid_request", `Remit-Caller or Remit-Run cannot be read. ${error.problem}`);
  }
}

function callerIn(bytes: Buffer): Caller {
  const value = jsonOf(bytes);
  if (value instanceof Unreadable) throw value;
  return readCaller(value, copyJson);
}

/** Node gives a header's bytes as Latin-1. */
function bytesOf(header: string | string[]): Buffer {
  return Buffer.from(String(header), "latin1");
}
