// The limits of the service, the gateway and the inbox. Their parts run in this process, so that the clock can be moved.
import { generateKeyPairSync, sign } from "node:crypto";
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { publicKeyOf } from "../../src/core/approval/token.ts";
import { listen } from "../../src/surfaces/http/listen.ts";
import { inboxApi } from "../../src/surfaces/inbox/api.ts";
import { signInText } from "../../src/surfaces/inbox/protocol.ts";
import { Sessions as InboxSessions } from "../../src/surfaces/inbox/sessions.ts";
import { Rounds } from "../../src/surfaces/mcp/rounds.ts";
import { loadSecret } from "../../src/surfaces/secret.ts";
import { SERVICE_TOKEN } from "../../src/surfaces/service/authenticate.ts";
import { jwtUsers } from "../../src/surfaces/service/jwt.ts";
import { Sessions } from "../../src/surfaces/service/mcp-sessions.ts";
import { Service } from "../../src/surfaces/service/service.ts";
import { Strangers } from "../../src/surfaces/service/strangers.ts";
import { Webhook } from "../../src/surfaces/webhook.ts";
import { issuer } from "../service/server.ts";
import { httpServer } from "../sources/servers.ts";
import { gateFor, load, policyWith } from "../support/gate.ts";
import { DAY, list, MINUTE, SECOND, stopTheClock, text, withResolvers } from "./edges.ts";

const POLICY = policyWith({ look: { class: "read" } });

/** How often `attempt` works before it is refused for its rate. */
async function takenOf(attempt) {
  for (let taken = 0; ; taken++) {
    try {
      await attempt();
    } catch (error) {
      if (error.status === 429) return taken;
    }
  }
}

describe("rates", () => {
  test.each([
    ["an end user", 100, { isHost: false, caller: { id: "ana" } }],
    ["the service token", 200_000, { isHost: true }],
  ])("%s: %i a second, with a batch's items", async (_, rate, client) => {
    stopTheClock();
    const service = new Service({ live: { loaded: load(POLICY), watch() {} }, store: gateFor(POLICY).store });
    service.admit(client);
    service.chargeBatch(client, rate - 10);
    // The sum of many small fractions may round either way.
    expect([9, 10]).toContain(await takenOf(() => service.admit(client)));
    vi.advanceTimersByTime(10);
    expect([0, 1]).toContain(Math.abs((await takenOf(() => service.admit(client))) - rate / 100));
  });

  test("an address without a valid token: 200 a second", async () => {
    stopTheClock();
    const strangers = new Strangers();
    const fail = () => strangers.check("address", "digest", () => Promise.reject(new Error("wrong")));
    expect(await takenOf(fail)).toBe(200);
    vi.advanceTimersByTime(SECOND);
    expect(await takenOf(fail)).toBe(200);
  });
});

describe("connections", () => {
  /** A server with one request under way, which it never answers. */
  async function holding() {
    const { promise, resolve } = withResolvers();
    const app = { fetch() {}, shortcut: (request) => !resolve(request.socket.server) };
    const { url, drain } = await listen(app, { host: "127.0.0.1", port: 0 });
    const reply = fetch(url).catch(() => "cut off");
    return { server: await promise, drain, reply };
  }

  test("Node is told to take 10,000, and to give each 10 seconds for headers and 30 for a request", async () => {
    const { server, drain } = await holding();
    await drain(0);
    expect(server).toMatchObject({ maxConnections: 10_000, headersTimeout: 10 * SECOND, requestTimeout: 30 * SECOND });
  });

  test("stopping gives a request 20 seconds", async () => {
    const { server, drain, reply } = await holding();
    const cut = vi.spyOn(server, "closeAllConnections");
    stopTheClock();
    const drained = drain();
    vi.advanceTimersByTime(20 * SECOND - 1);
    expect(cut).not.toHaveBeenCalled();
    vi.advanceTimersByTime(1);
    expect(await drained.then(() => reply)).toBe("cut off");
  });
});

test("a service token needs 16 characters", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const loaded = (length) => vi.stubEnv("REMIT_TOKEN", text(length)) && loadSecret(SERVICE_TOKEN, undefined).text;
  expect(loaded(16)).toBe(text(16));
  expect(() => loaded(15)).toThrow("at least 16");
});

test("an issuer's keys are fetched again after ten minutes", async () => {
  stopTheClock();
  const { jwks, usual, sign } = await issuer();
  const { url, seen } = await httpServer(() => jwks);
  const { endUsers } = jwtUsers({ issuer: usual.iss, audience: usual.aud, jwks: url, claims: [] });
  const token = await sign({ exp: Date.now() / 1000 + 3600 });
  const fetches = [];
  for (const time of [0, 10 * MINUTE - 1, 1]) {
    vi.setSystemTime(Date.now() + time);
    fetches.push((await endUsers(token)) && seen.length);
  }
  expect(fetches).toEqual([1, 1, 2]);
});

test("1,000 announcements wait behind the four that are being sent", async () => {
  const { url } = await httpServer(() => ({}));
  const webhook = new Webhook({ url, secret: text(16), inboxUrl: url, warn() {} });
  const { policy } = load(POLICY);
  const dropped = list(1005, (id) => {
    webhook.announce({ id: String(id), tool: "look", caller: {}, arguments: {} }, policy);
    return webhook.counts.dropped;
  });
  expect(dropped.slice(-2)).toEqual([0, 1]);
  await webhook.close();
});

describe("MCP sessions", () => {
  /** The SDK takes a millisecond for each handshake, so it is left out. A server only notes that it was closed. */
  function opener() {
    const opened = new Response(null, { headers: { "mcp-session-id": "s" } });
    vi.spyOn(Transport.prototype, "handleRequest").mockResolvedValue(opened);
    onTestFinished(() => void vi.restoreAllMocks());
    const closed = [];
    const gateway = { server: ({ id }) => ({ connect() {}, close: async () => closed.push(id) }) };
    const sessions = new Sessions(() => ({ gateway }));
    async function open(id, length = 0) {
      const initialize = { a: text(length - '{"a":""}'.length) };
      return (await sessions.open({ caller: { id } }, undefined, initialize).catch((refusal) => refusal)).status;
    }
    return { open, closed };
  }

  test("`initialize`: 16,384 characters", async () => {
    const { open } = opener();
    expect([await open("a", 16_384), await open("a", 16_385)]).toEqual([200, 413]);
  });

  test("256 for each caller, whose oldest then goes", async () => {
    const { open, closed } = opener();
    for (const id of ["other", ...Array(256).fill("a")]) await open(id);
    expect(closed).toEqual([]);
    expect([await open("a"), closed]).toEqual([200, ["a"]]);
  });

  test("10,000 in all, until some have been idle for a day", async () => {
    stopTheClock();
    const { open, closed } = opener();
    for (let count = 1; count < 10_000; count++) await open(String(count));
    expect([await open("last"), await open("more")]).toEqual([200, 503]);
    vi.setSystemTime(Date.now() + DAY);
    expect(await open("more")).toBe(503);
    vi.setSystemTime(Date.now() + 1);
    expect([await open("more"), closed.length]).toEqual([200, 10_000]);
  });
});

describe("calls that wait for the client's confirmation", () => {
  function asker() {
    const rounds = new Rounds();
    const call = { caller: { id: "a" }, name: "t", arguments: {} };
    const send = (state) => {
      const mcpReq = { signal: new AbortController().signal, envelope: {}, requestState: () => state };
      const work = (peer) => peer.ask({ method: "elicitation/create" }).then(() => "ran");
      return rounds.serve(call, { mcpReq }, work).catch(() => "refused");
    };
    return { ask: async () => (await send()).requestState, answer: send };
  }

  test("for 10 minutes", async () => {
    stopTheClock();
    const { ask, answer } = asker();
    const [first, second] = [await ask(), await ask()];
    vi.advanceTimersByTime(10 * MINUTE - 1);
    expect(await answer(first)).toBe("ran");
    vi.advanceTimersByTime(1);
    expect(await answer(second)).toBe("refused");
  });

  test("64 for each caller, whose oldest then ends without running", async () => {
    stopTheClock();
    const { ask, answer } = asker();
    const states = [];
    while (states.length < 65) states.push(await ask());
    expect([await answer(states[1]), await answer(states[0])]).toEqual(["ran", "refused"]);
  });
});

test("the inbox takes 200 requests a second from an address, of 16 KiB", async () => {
  const app = inboxApi({}).onError((refusal) => refusal.response());
  const { url, drain } = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(() => drain(0));
  const body = (size) => '{"key":"","challenge":"","signature":""}'.padEnd(size);
  const statusOf = async (size) => (await fetch(`${url}/session`, { method: "POST", body: body(size) })).status;
  expect([await statusOf(16_384), await statusOf(16_385)]).toEqual([401, 413]);
  stopTheClock();
  const env = { incoming: { socket: { remoteAddress: "another" } } };
  const challenges = await Promise.all(list(201, () => app.request("/challenge", { method: "POST" }, env)));
  expect(challenges.slice(-2).map(({ status }) => status)).toEqual([200, 429]);
});

test("the inbox's challenge is good for a minute, and its session for 15", async () => {
  stopTheClock();
  const { privateKey } = generateKeyPairSync("ed25519");
  const [sessions, key] = [new InboxSessions(), publicKeyOf(privateKey)];
  const challenge = await sessions.challenge();
  const signature = sign(null, Buffer.from(signInText(challenge)), privateKey).toString("base64url");
  const session = await sessions.open(key, challenge);
  const seen = [];
  for (const time of [MINUTE - 1, 1, 14 * MINUTE - 1, 1]) {
    vi.advanceTimersByTime(time);
    seen.push([await sessions.isProof(key, challenge, signature), await sessions.keyOf(session)]);
  }
  expect(seen).toEqual([
    [true, key],
    [false, key],
    [false, key],
    [false, undefined],
  ]);
});
