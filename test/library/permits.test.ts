import { createHash, createPrivateKey, createPublicKey } from "node:crypto";
import { join } from "node:path";
import { decodeJwt, decodeProtectedHeader, importSPKI, jwtVerify, SignJWT, UnsecuredJWT } from "jose";
import { afterEach, expect, test, vi } from "vitest";
import { createPermitVerifier, generateKey, signApproval, UserError } from "../../src/index.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { call, desk, keys, policy } from "./desk.ts";

// An approver's key on purpose: even then neither kind of signature may pass as the other.
const { privateKey, publicKey } = keys.ana;
const pem = createPublicKey(privateKey).export({ type: "spki", format: "pem" });
const folder = scratchFolder({ "permit.pem": privateKey, "policy.json": policy, "notes.txt": "" });
const signKey = join(folder, "permit.pem");
const note = call("note");

async function issue() {
  return (await (await desk({}, { signKey })).gate.decide(note)).permit;
}

afterEach(() => vi.useRealTimers());

test("jose checks a permit from the pipe, by the documented format alone", async () => {
  const caller = { id: "ana", claims: { private: 1 } };
  const lines = [
    call("note", { arguments: { service: "é\n", options: { b: 1e21, a: [1.0] } }, caller }),
    call("stop"),
    call("none"),
  ];
  const { stdout } = remit(["decide", "--sign-key", "permit.pem"], {
    cwd: folder,
    input: lines.map((line) => JSON.stringify(line)).join("\n"),
  });
  const [allowed, ...others] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const checks = { algorithms: ["EdDSA"], typ: "remit-permit-v1+jwt", requiredClaims: ["exp", "jti"] };
  const { payload } = await jwtVerify(allowed.permit, await importSPKI(pem, "EdDSA"), checks);
  expect(payload).toEqual({
    jti: expect.stringMatching(/^[0-9a-f]{32}$/),
    iat: expect.any(Number),
    exp: Math.floor(payload.iat) + 60,
    execution: allowed.execution,
    caller: { id: "ana" },
    run: "r1",
    tool: "note",
    arguments_sha256: createHash("sha256").update('{"options":{"a":[1],"b":1e+21},"service":"é\\n"}').digest("hex"),
    policy: others[0].approval.policy,
  });
  expect(others.map(({ permit }) => permit)).toEqual([undefined, undefined]);
});

test("each permit is accepted once, also at the same moment and from two stores", async () => {
  const verify = createPermitVerifier({
    publicKey: [generateKey().publicKey, `\ufeff${pem.replaceAll("\n", "\r\n")}`],
  });
  const permits = [await issue(), await issue()];
  expect(permits.map((permit) => decodeJwt(permit).execution)).toEqual(["x1", "x1"]);
  const verdicts = await Promise.all([...permits, ...permits].map((permit) => verify(permit, note)));
  expect(verdicts.map(({ code }) => code)).toEqual([undefined, undefined, "permit_spent", "permit_spent"]);
  expect(verdicts[0]).toMatchObject({ ok: true, arguments: note.arguments, claims: { tool: "note" } });
});

test("another call is refused, and does not use the permit up", async () => {
  const verify = createPermitVerifier({ publicKey });
  const permit = await issue();
  for (const other of [call("stop"), { tool: "note", arguments: { service: "web" } }, { tool: "note" }, undefined]) {
    expect((await verify(permit, other)).code).toBe("permit_mismatch");
  }
  expect((await verify(permit, note)).ok).toBe(true);
});

test("only this key, algorithm and type make a permit", async () => {
  const verify = createPermitVerifier({ publicKey });
  const permit = await issue();
  const [header, claims] = [decodeProtectedHeader(permit), decodeJwt(permit)];
  const signed = (changes, key) => new SignJWT(claims).setProtectedHeader({ ...header, ...changes }).sign(key);
  const wrong = [
    await signed({}, createPrivateKey(keys.bo.privateKey)),
    await signed({ typ: "JWT" }, createPrivateKey(privateKey)),
    await signed({ alg: "HS256" }, Buffer.from(pem)),
    new UnsecuredJWT(claims).encode(),
    permit
      .split(".")
      .with(1, (await issue()).split(".")[1])
      .join("."),
    ...[`${permit}.`, `${permit}=`, permit.slice(0, -2), "", undefined, {}],
  ];
  for (const token of wrong) expect((await verify(token, note)).code).toBe("permit_invalid");
  expect(() => createPermitVerifier({ publicKey: "ed25519:short" })).toThrow(UserError);
});

test("an approval is no permit, and a permit is no approval", async () => {
  const verify = createPermitVerifier({ publicKey });
  const { gate } = await desk({}, { signKey });
  const token = signApproval((await gate.decide(call("stop"))).approval, privateKey);
  expect((await verify(token, call("stop"))).code).toBe("permit_invalid");
  expect(await gate.ask(call("stop", { approval: token }))).not.toHaveProperty("permit");
  const { permit } = await gate.decide(call("stop", { approval: token }));
  await gate.decide(call("stop"));
  expect((await gate.decide(call("stop", { approval: permit }))).code).toBe("approval_invalid");
});

test("a permit expires, and setting the clock back does not revive a spent one", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const start = Date.now();
  const verify = createPermitVerifier({ publicKey });
  const permit = await issue();
  expect((await verify(permit, note)).ok).toBe(true);
  vi.setSystemTime(start + 61_000);
  expect((await verify(permit, note)).code).toBe("permit_expired");
  expect((await verify(await issue(), note)).ok).toBe(true);
  vi.setSystemTime(start);
  expect((await verify(permit, note)).code).toBe("permit_spent");
});

test("after a restart an older permit counts only where spent ones are kept", async () => {
  const permit = await issue();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 10 });
  expect((await createPermitVerifier({ publicKey })(permit, note)).code).toBe("permit_too_old");
  const spent = new Set();
  const spend = async (id) => !spent.has(id) && spent.add(id).has(id);
  const restarted = (spend) => createPermitVerifier({ publicKey, spend })(permit, note);
  expect((await restarted(() => Promise.reject(new Error("down")))).code).toBe("state_unavailable");
  expect([(await restarted(spend)).ok, (await restarted(spend)).code]).toEqual([true, "permit_spent"]);
});

test("no path scope reaches the signing key", async () => {
  const tools = { open: { class: "read", schema: true, scope: { path: { path: { under: [folder] } } } } };
  const { gate } = await desk({ tools, grants: [{ to: "anyone", tools: ["open"] }] }, { signKey });
  const open = async (path) => (await gate.decide({ tool: "open", arguments: { path } })).code;
  expect([await open(join(folder, "notes.txt")), await open(signKey)]).toEqual(["allowed", "out_of_scope"]);
});
