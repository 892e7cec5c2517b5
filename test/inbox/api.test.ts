import { describe, expect, test } from "vitest";
import { signToken } from "../../src/core/approval/token.ts";
import { SQL_KINDS, sql } from "../store/states.ts";
import { remit } from "../support/cli.ts";
import { ACME, GLOBEX, newClient, openDesk, restart } from "./desk.ts";

const PATIENT = { timeout: 20_000 };

async function enrolled(desk, name) {
  const client = newClient(desk.url);
  desk.setKeys(name, [client.key]);
  await expect.poll(client.signIn, PATIENT).toBe(200);
  return client;
}

async function wholeLog(client, path) {
  const slices = [(await client.call(path)).body];
  while (slices.at(-1).next) slices.push((await client.call(`${path}&before=${slices.at(-1).next}`)).body);
  return slices.flatMap(({ entries }) => entries);
}

describe.each(SQL_KINDS)("on %s", (kind) => {
  test("an approver gets only their tenants, and only the caller's own run", async () => {
    const desk = await openDesk(kind);
    const read = (order, caller, run = "r1") => ({ tool: "read_order", arguments: { order }, caller, run });
    const [, , , , ours, theirs] = await desk.sendAll([
      read("own", ACME),
      read("other tenant", GLOBEX),
      read("agent-7", { ...ACME, id: "agent-8" }),
      read("r1", ACME, "r2"),
      restart("ours"),
      restart("theirs", GLOBEX),
      restart("no tenant", {}),
    ]);
    const [ana, ben] = [await enrolled(desk, "ana"), await enrolled(desk, "ben")];
    const [own, other] = [ours.approval.id, theirs.approval.id];

    expect((await ana.call("overview")).body.matching).toBe(3);
    expect(await wholeLog(ana, "history?")).toHaveLength(3);
    const overview = (await ben.call(`overview?open=${other}`)).body;
    expect(overview).toMatchObject({ yours: 1, matching: 1, actions: [{ id: own }] });
    expect(overview.open).toBeUndefined();
    expect((await ben.call("overview?search=theirs")).body.matching).toBe(0);
    expect((await wholeLog(ben, "history?")).map(({ approval }) => approval)).toEqual([own]);
    const run = await wholeLog(ben, `run?id=${own}`);
    expect(run.map(({ target }) => target)).toEqual([{ service: "ours" }, { order: "own" }]);

    const absent = await ben.call("action?id=never-was");
    expect(absent.status).toBe(404);
    expect(await ben.call(`action?id=${other}`)).toEqual(absent);
    expect(await ben.call(`run?id=${other}`)).toEqual(absent);
    const approval = ({ approval }) => signToken(ben.privateKey, approval, { verdict: "approve" });
    expect(await ben.call("answer", { id: other, token: approval(theirs) })).toEqual(absent);
    expect((await ben.call("answer", { id: own, token: approval(theirs) })).status).toBe(409);
    expect((await ben.call("answer", { id: own, token: approval(ours) })).body).toEqual({ approver: "ben" });
    expect(await desk.send(restart("ours"))).toMatchObject({ code: "approved", approvers: ["ben"] });
  });

  test("history is whole across slices and long gaps in the log", async () => {
    const desk = await openDesk(kind);
    const replies = await desk.sendAll(Array.from({ length: 600 }, (_, index) => restart(`service-${index}`)));
    const order = kind === "sqlite" ? "seq" : "position";
    await sql(desk.state, `UPDATE remit_audit SET ${order} = ${order} + 1000000 WHERE ${order} > 50`);
    const entries = await wholeLog(await enrolled(desk, "ana"), "history?");
    expect(entries.map(({ approval }) => approval)).toEqual(replies.map(({ approval }) => approval.id).reverse());
  });
});

test("only a fresh proof by an enrolled key opens a session, which ends with the key", async () => {
  const desk = await openDesk();
  const { id } = (await desk.send(restart("api"))).approval;
  const ana = await enrolled(desk, "ana");
  const stranger = newClient(desk.url);
  const statusOf = async (client, path, body) => (await client.call(path, body)).status;

  expect(await stranger.signIn()).toBe(403);
  for (const session of ["", "nonsense", (await stranger.proof()).challenge, ana.session.slice(0, -4)]) {
    stranger.session = session;
    for (const path of ["overview", "history", `action?id=${id}`, `run?id=${id}`]) {
      expect(await statusOf(stranger, path), path).toBe(401);
    }
    expect(await statusOf(stranger, "answer", { id, token: "" })).toBe(401);
  }
  expect(await statusOf(stranger, "session", { ...(await stranger.proof()), key: ana.key })).toBe(401);
  expect(await statusOf(ana, "session", await ana.proof((challenge) => challenge))).toBe(401);
  expect(await statusOf(ana, "session", { ...(await ana.proof()), key: "ed25519:short" })).toBe(401);
  expect(await statusOf(ana, "session", { key: 1 })).toBe(400);
  expect(await statusOf(ana, "history?before=yesterday")).toBe(400);
  const proof = await ana.proof();
  expect([await statusOf(ana, "session", proof), await statusOf(ana, "session", proof)]).toEqual([200, 401]);

  expect(await statusOf(ana, "overview")).toBe(200);
  desk.setKeys("ana", []);
  await expect.poll(() => statusOf(ana, "overview"), PATIENT).toBe(403);
});

test("it listens on loopback, keeps other sites out, and stops on SIGTERM", async () => {
  const desk = await openDesk();
  expect(desk.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const { headers } = await fetch(desk.url);
  expect(headers.get("cache-control")).toBe("no-store");
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; .*frame-ancestors 'none'/);
  expect(headers.get("content-security-policy")).not.toMatch(/unsafe|\*|http/);
  const foreign = await fetch(`${desk.url}api/challenge`, { method: "POST", headers: { origin: "https://a.example" } });
  expect(foreign.status).toBe(403);
  expect(await desk.inbox.kill()).toEqual({ status: 0, stderr: "" });
});

test("it refuses a state that no gate could share", () => {
  expect(remit(["inbox", "--state", "memory"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--state"),
  });
});
