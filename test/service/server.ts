import { join } from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { onTestFinished } from "vitest";
import { scratchFolder, startRemit } from "../support/cli.ts";
import { policyWith } from "../support/gate.ts";

export const TOKEN = "a-service-token-for-tests";
export const SLOW = { timeout: 30_000, interval: 50 };

export const POLICY = policyWith(
  {
    look: { class: "read", schema: true },
    orders: { class: "read", schema: true, pins: { tenant: "caller.tenant" } },
    scarce: { class: "read" },
    restart: { class: "mutation", schema: true, target: ["service"] },
    confirm: { class: "mutation", approval: { by: "host" } },
  },
  {
    approvers: { operator: { keys: [] } },
    approval: { by: ["operator"] },
    budgets: [{ id: "two", per: "run", tools: ["scarce"], limit: { calls: 2 } }],
  },
);

/** `remit serve` on a free port, in a folder with its policy and state, until the test ends. */
export async function serve({
  policy = POLICY,
  folder = scratchFolder({ "policy.json": policy }),
  args = [],
  env = {},
} = {}) {
  const state = args.includes("--state") ? [] : ["--state", join(folder, "remit.db")];
  const process = startRemit(["serve", "--port", "0", ...state, ...args], {
    cwd: folder,
    env: { REMIT_TOKEN: TOKEN, ...env },
  });
  onTestFinished(() => process.kill());
  const url = (await process.nextLine()).split(" ").at(-1);
  /** With a body it is a POST. Text and bytes go as they are, and anything else as JSON. */
  const send = (path, body?, { token = TOKEN, ...headers } = {}) =>
    fetch(url + path, {
      method: body === undefined ? "GET" : "POST",
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  const decide = async (body, headers?) => (await send("/v1/decide", body, headers)).json();
  return { ...process, url, folder, send, decide };
}

/** An identity provider: its public keys, the flags that trust them, and its tokens. */
export async function issuer() {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const jwks = { keys: [await exportJWK(publicKey)] };
  const file = join(scratchFolder({ "jwks.json": jwks }), "jwks.json");
  const usual = { iss: "https://id.test", aud: "remit", sub: "ana", tenant: "acme", exp: Date.now() / 1000 + 600 };
  return {
    jwks,
    file,
    usual,
    args: (keys = file) => ["--jwt-issuer", usual.iss, "--jwt-audience", usual.aud, "--jwks", keys],
    sign: (claims = {}) => new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg: "ES256" }).sign(privateKey),
  };
}

export const codes = (replies) => replies.map(({ code, op }) => code ?? op);
