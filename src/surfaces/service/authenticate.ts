import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Caller } from "../../core/request.ts";
import { readCaller } from "../../wire/caller.ts";
import { copyJson } from "../../wire/copy.ts";
import { readName } from "../../wire/fields.ts";
import { Unreadable } from "../../wire/limits.ts";
import { jsonOf } from "../http/body.ts";
import { HttpRefusal } from "../http/refusal.ts";
import type { SecretKind } from "../http/secret.ts";
import type { Client } from "./client.ts";

export const SERVICE_TOKEN: SecretKind = {
  what: "service token",
  variable: "REMIT_TOKEN",
  defaultName: "token",
  make: () => `remit_${randomBytes(32).toString("base64url")}`,
};

/** Rejects with an `HttpRefusal`. */
export type EndUsers = (token: string) => Promise<Client>;

const HOST: Client = { isHost: true, caller: undefined, run: undefined, namesRuns: true };

/** Throws or rejects with an `HttpRefusal`. It gives a promise only for a JWT. */
export function authenticator(serviceToken: string, endUsers: EndUsers | undefined) {
  // Digests have one length, so the comparison tells nothing about the token's.
  const digestOf = (token: string) => Buffer.from(hash("sha256", token, "hex"), "latin1");
  const expected = digestOf(serviceToken);
  return (headers: IncomingHttpHeaders): Client | Promise<Client> => {
    const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    if (token === undefined) throw unauthorized("Send a token, as `Authorization: Bearer TOKEN`.");
    if (timingSafeEqual(digestOf(token), expected)) return withHeaders(HOST, headers);
    if (endUsers === undefined) throw unauthorized("The token is wrong.");
    return endUsers(token).then((client) => withHeaders(client, headers));
  };
}

export function unauthorized(message: string): HttpRefusal {
  return new HttpRefusal(401, "unauthorized", message, { "www-authenticate": 'Bearer realm="remit"' });
}

/** MCP has no field for a caller or a run, so headers may name them. */
function withHeaders(client: Client, { "remit-caller": caller, "remit-run": run }: IncomingHttpHeaders): Client {
  if (caller === undefined && run === undefined) return client;
  if (caller !== undefined && !client.isHost)
    throw new HttpRefusal(403, "forbidden", "Only a host may name the caller.");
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
