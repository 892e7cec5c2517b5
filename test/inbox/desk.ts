import { generateKeyPairSync, sign } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { publicKeyOf } from "../../src/core/approval/token.ts";
import { signInText } from "../../src/surfaces/inbox/protocol.ts";
import { fresh } from "../store/states.ts";
import { remit, scratchFolder, startRemit } from "../support/cli.ts";

const POLICY = {
  version: 1,
  classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
  approvers: {
    ana: { keys: [], groups: ["oncall"] },
    ben: { keys: [], groups: ["oncall"], tenants: ["acme"] },
  },
  approval: { by: ["oncall"], ttl: "10m" },
  tools: {
    read_order: { class: "read", schema: { type: "object", properties: { order: {} } }, target: ["order"] },
    restart_service: {
      class: "mutation",
      schema: { type: "object", properties: { service: {} } },
      target: ["service"],
    },
    send_message: { class: "mutation", schema: true },
    refund_order: {
      class: "mutation",
      schema: { type: "object", properties: { order: {}, amount: {}, note: {}, card: {} } },
      target: ["order", "amount"],
      secret: ["card"],
      approval: { by: ["oncall"], quorum: 2, ttl: "30m", excludeCaller: true },
      outcome: { tool: "read_order", arguments: { order: "args.order" }, expect: "result.refunded", within: "1m" },
    },
  },
  grants: [{ to: "anyone", tools: ["read_order", "restart_service", "send_message", "refund_order"] }],
};

export const ACME = { id: "agent-7", tenant: "acme" };
export const GLOBEX = { id: "agent-7", tenant: "globex" };

export const restart = (service, caller = ACME, run = "r1") => ({
  tool: "restart_service",
  arguments: { service },
  caller,
  run,
});

/** A real inbox, which ends with the test, and real gates on the same state. */
export async function openDesk(kind = "sqlite", options = []) {
  const cwd = scratchFolder({ "policy.json": POLICY });
  const state = await fresh[kind]();
  const inbox = startRemit(["inbox", "--port", "0", "--state", state, ...options], { cwd });
  onTestFinished(() => inbox.kill());
  const [url] = /http:\S+/.exec(await inbox.nextLine());

  function setKeys(name, keys) {
    const policy = JSON.parse(readFileSync(join(cwd, "policy.json"), "utf8"));
    policy.approvers[name].keys = keys;
    writeFileSync(join(cwd, "policy.json"), JSON.stringify(policy));
  }

  /** Each batch meets a new gate, which has the keys that are enrolled by then. */
  async function sendAll(requests) {
    const input = requests.map((request) => `${JSON.stringify(request)}\n`).join("");
    const { stdout } = remit(["decide", "--state", state], { cwd, input });
    return stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  const send = async (request) => (await sendAll([request]))[0];
  return { cwd, state, url, inbox, send, sendAll, setKeys };
}

/** Speaks to the API as the page does, with a key of its own. */
export function newClient(url) {
  const { privateKey } = generateKeyPairSync("ed25519");
  const client = {
    privateKey,
    key: publicKeyOf(privateKey),
    session: "",
    async call(path, body) {
      const response = await fetch(`${url}api/${path}`, {
        headers: { "remit-session": client.session },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
      return { status: response.status, body: await response.json() };
    },
    async proof(textOf = signInText) {
      const { challenge } = (await client.call("challenge", {})).body;
      const signature = sign(null, Buffer.from(textOf(challenge)), privateKey).toString("base64url");
      return { key: client.key, challenge, signature };
    },
    async signIn() {
      const { status, body } = await client.call("session", await client.proof());
      client.session = body.session ?? "";
      return status;
    },
  };
  return client;
}
