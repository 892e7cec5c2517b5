import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { CompactSign, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { httpServer } from "../sources/servers.ts";
import { newApprover } from "../support/gate.ts";
import { codes, issuer, POLICY, serve, TOKEN } from "./server.ts";

test("tokens that are missing, expired, unsigned, or for another audience or tenant get nothing", async () => {
  const [ours, theirs] = await Promise.all([issuer(), issuer()]);
  const { send } = await serve({ args: [...ours.args(), "--jwt-tenant", "acme"] });
  const statusOf = async (token) => (await send("/v1/decide", { op: "tools" }, { token: await token })).status;
  const flaws = [
    { exp: 1 },
    { exp: undefined },
    { nbf: 2 ** 32 },
    { sub: undefined },
    { sub: "" },
    { aud: "other" },
    { aud: undefined },
    { iss: "https://other.test" },
    { tenant: "other" },
    { tenant: undefined },
    { roles: 7 },
  ];
  const tokens = [
    "",
    "a.b.c",
    new UnsecuredJWT(ours.usual).encode(),
    new SignJWT(ours.usual).setProtectedHeader({ alg: "HS256" }).sign(Buffer.from(JSON.stringify(ours.jwks))),
    theirs.sign(),
    ...flaws.map(ours.sign),
  ];
  expect(await Promise.all(tokens.map(statusOf))).toEqual(tokens.map(() => 401));
  expect(await statusOf(ours.sign())).toBe(200);
  writeFileSync(ours.file, JSON.stringify(theirs.jwks));
  expect([await statusOf(ours.sign()), await statusOf(theirs.sign())]).toEqual([401, 200]);
});

test("an address that keeps failing gets 429, which holds up neither a host nor a known user", async () => {
  const { args, sign } = await issuer();
  const { send, url } = await serve({ args: args() });
  const statusOf = async (headers) => (await send("/v1/decide", { op: "tools" }, headers)).status;
  const token = await sign();
  expect(await statusOf({ token })).toBe(200);
  // Down one connection, so that the requests arrive together however busy the machine is.
  const get = (bearer, more = "") =>
    `GET /none HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${bearer}\r\n${more}\r\n`;
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(get("a.b.c").repeat(2000) + get(token) + get(TOKEN, "Connection: close\r\n"));
  const statuses = (await text(socket)).match(/(?<=HTTP\/1\.1 )\d+/g);
  expect(new Set(statuses.slice(0, -2))).toEqual(new Set(["401", "429"]));
  expect(statuses.slice(-2)).toEqual(["404", "404"]);
});

test("an end user can only ask, and only as themselves", async () => {
  const { args, sign, jwks } = await issuer();
  const { send, decide } = await serve({ args: args((await httpServer(() => jwks)).url) });
  const user = { token: await sign() };
  const own = await decide({ id: "a", tool: "orders" }, user);
  expect(own.arguments).toEqual({ tenant: "acme" });
  const refused = [
    { tool: "orders", caller: { tenant: "other" } },
    { tool: "look", cwd: "/" },
    { op: "user", text: "hello" },
    { op: "result", execution: own.execution, ok: true },
    { op: "turn", cost: 1 },
    { op: "end" },
  ];
  expect(codes(await decide(refused, user))).toEqual(refused.map(() => "invalid_request"));
  const confirmed = [true, [true]].map((approval) => ({ tool: "confirm", approval }));
  expect(codes(await decide(confirmed, user))).toEqual(["approval_required", "approval_required"]);
  expect(codes(await decide(confirmed))).toEqual(["approved", "approved"]);
  expect((await send("/v1/decide", {}, { ...user, "remit-caller": "{}" })).status).toBe(403);
  expect((await send("/metrics", undefined, user)).status).toBe(403);
});

test.each([
  [[], "budget_exceeded"],
  [["--jwt-claim", "run=sid"], "budget_exceeded"],
  [["--jwt-runs"], "allowed"],
])("with %j, an end user's third new run is %s", async (flags, code) => {
  const { args, sign } = await issuer();
  const { decide } = await serve({ args: [...args(), ...flags] });
  const token = await sign({ sid: "s1" });
  await decide(
    [1, 2].map((n) => ({ tool: "scarce", run: `r${n}` })),
    { token },
  );
  expect((await decide({ tool: "scarce" }, { token, "remit-run": "r3" })).code).toBe(code);
});

test("an approval outlives a refreshed token, but not a change of the chosen claims", async () => {
  const { args, sign } = await issuer();
  const { keys, approve } = newApprover();
  const { decide } = await serve({
    policy: { ...POLICY, approvers: { operator: { keys } } },
    args: [...args(), "--jwt-claim", "claims.plan=app.plan", "--jwt-claim", "roles=scope"],
  });
  const as = async (plan, jti) => ({ token: await sign({ app: { plan }, jti, scope: "a b" }) });
  const asked = await decide({ tool: "restart" }, await as("pro", "1"));
  expect(asked.approval.caller).toEqual({ id: "ana", tenant: "acme", roles: ["a", "b"] });
  const again = { tool: "restart", approval: approve(asked) };
  expect((await decide(again, await as("free", "2"))).code).toBe("approval_invalid");
  expect((await decide(again, await as("pro", "3"))).code).toBe("approved");
});

test("while the issuer's keys cannot be had, only the service token works", async () => {
  const { args, sign } = await issuer();
  const broken = await httpServer((_, response) => response.writeHead(500).end());
  const { send } = await serve({ args: args(broken.url) });
  expect((await send("/v1/decide", {}, { token: await sign() })).status).toBe(503);
  expect((await send("/v1/decide", {})).status).toBe(200);
});

test("while keys are changed, a token that names none is tried against each", async () => {
  const [old, fresh, other] = await Promise.all([issuer(), issuer(), issuer()]);
  writeFileSync(old.file, JSON.stringify({ keys: [...old.jwks.keys, ...fresh.jwks.keys] }));
  const { send } = await serve({ args: old.args() });
  const statusOf = async (token) => (await send("/v1/decide", { op: "tools" }, { token: await token })).status;
  const tokens = [old.sign(), fresh.sign(), other.sign(), fresh.sign({ exp: 1 })];
  expect(await Promise.all(tokens.map(statusOf))).toEqual([200, 200, 401, 401]);
});

test("an issuer's clock may be a little ahead, but no token outlives its expiry", async () => {
  const { args, sign } = await issuer();
  const { send } = await serve({ args: args() });
  const statusOf = async (claims) => (await send("/v1/decide", { op: "tools" }, { token: await sign(claims) })).status;
  const now = Math.floor(Date.now() / 1000);
  expect([await statusOf({ nbf: now + 20 }), await statusOf({ exp: now - 1 })]).toEqual([200, 401]);
});

test("a 64-bit id in a claim is not rounded to another's", async () => {
  const { args, file, usual } = await issuer();
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  writeFileSync(file, JSON.stringify({ keys: [await exportJWK(publicKey)] }));
  const payload = Buffer.from(JSON.stringify(usual).replace("{", '{"account":9007199254740993,'));
  const token = await new CompactSign(payload).setProtectedHeader({ alg: "ES256" }).sign(privateKey);
  const tools = { ...POLICY.tools, orders: { ...POLICY.tools.orders, pins: { tenant: "caller.claims.account" } } };
  const { decide } = await serve({
    policy: { ...POLICY, tools },
    args: [...args(), "--jwt-claim", "claims.account=account"],
  });
  expect((await decide({ tool: "orders" }, { token })).arguments).toEqual({ tenant: "9007199254740993" });
});
