import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { allowed, expectLogged, gatesOn, ndjson, read, restart, spend } from "./gates.ts";
import { fresh, SQL_KINDS } from "./states.ts";

const KILLS = Number(process.env.REMIT_TEST_KILLS ?? 16);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe.each(SQL_KINDS)("eight processes on %s", (kind) => {
  it("set up one store together, and get exactly 20 calls from a budget of 20", async () => {
    const gates = gatesOn(await fresh[kind]());
    const eight = times(8, () => gates.start());
    const replies = await Promise.all(eight.map((gate) => gate.send(read())));
    await Promise.all(
      eight.map(async (gate, number) => {
        for (let call = 0; call < 10; call++) replies.push(await gate.send(spend(`s${number}-${call}`)));
      }),
    );
    expect(allowed(replies)).toHaveLength(8 + 20);
    expect(replies.filter(({ code }) => code === "budget_exceeded")).toHaveLength(60);
    expect(gates.records()).toHaveLength(88);
    expectLogged(replies, gates.records());
  });

  it("find what a killed one left of a large batch", async () => {
    const gates = gatesOn(await fresh[kind]());
    const killed = gates.start();
    const requests = [restart(), ...times(60, (index) => read(`r${index}`))];
    killed.child.stdin.write(ndjson(requests));
    const { approval } = JSON.parse(await killed.nextLine());
    await killed.kill("SIGKILL");
    gates.approve(approval.id);
    const replies = gates.decide([restart(), { op: "result", id: "r59", ok: true, caller: { id: "ann" } }]);
    expect(replies.map(({ code }) => code)).toEqual(["approved", undefined]);
  });

  it("share one pending action, and run its approval exactly once", async () => {
    const gates = gatesOn(await fresh[kind]());
    const eight = times(8, () => gates.start());
    const race = () => Promise.all(eight.map((gate) => gate.send(restart())));
    let replies = await race();
    for (let round = 0; round < 3; round++) {
      const ids = new Set(replies.flatMap(({ approval }) => approval?.id ?? []));
      expect(ids.size).toBe(1);
      gates.approve(...ids);
      replies = await race();
      expect(replies.map(({ code }) => code).sort()).toEqual([...times(7, () => "approval_required"), "approved"]);
    }
  });
});

/** Feeds a gate until it is killed, `delay` ms after its first reply or, if negative, after its start. */
async function repliesUntilKilled(gate, delay, nextLines) {
  const replies = [];
  let killing = delay < 0 ? setTimeout(-delay).then(() => gate.kill("SIGKILL")) : undefined;
  try {
    for (;;) {
      const lines = nextLines();
      gate.child.stdin.write(ndjson(lines));
      for (const _ of lines) replies.push(JSON.parse(await gate.nextLine()));
      killing ??= setTimeout(delay).then(() => gate.kill("SIGKILL"));
    }
  } catch {
    await killing;
    expect(gate.child.signalCode).toBe("SIGKILL");
    return replies;
  }
}

/** Two gates run at a time, so each is also killed in front of a live one. */
async function killOften(start, nextLines) {
  const delays = fc.sample(fc.noBias(fc.oneof(fc.nat(30), fc.nat(30), fc.integer({ min: -250, max: -40 }))), {
    seed: 7,
    numRuns: KILLS,
  });
  const lane = async () => {
    const replies = [];
    while (delays.length > 0) replies.push(await repliesUntilKilled(start(), delays.pop(), nextLines));
    return replies.flat();
  };
  return (await Promise.all([lane(), lane()])).flat();
}

describe(`kill -9 at ${KILLS} random moments`, { timeout: 60_000 + KILLS * 2000 }, () => {
  it.each(SQL_KINDS)("on %s loses no allow, breaks no chain and spends nothing twice", async (kind) => {
    const budget = 3 * KILLS;
    const gates = gatesOn(await fresh[kind](), { budget });
    const restarts = times(Math.ceil(KILLS / 8), (index) => restart(`service-${index}`));
    for (const { approval } of gates.decide(restarts)) gates.approve(approval.id);
    let sent = 0;
    const nextLines = () => [read(`r${++sent}`), spend(`s${sent}`), ...restarts.slice(0, sent / 10).slice(-2)];
    const replies = await killOften(() => gates.start(), nextLines);
    replies.push(...gates.decide([...restarts, ...times(budget + 1, (index) => spend(`last${index}`))]));

    const records = gates.records();
    expectLogged(replies, records);
    const ran = (tool) => allowed(records).filter((record) => record.tool === tool);
    expect(ran("spend")).toHaveLength(budget);
    expect(
      ran("restart")
        .map(({ id }) => id)
        .sort(),
    ).toEqual(restarts.map(({ id }) => id).sort());
    expect(replies.filter(({ code }) => code === "state_unavailable")).toEqual([]);
  });

  it("leaves an audit file that two processes share whole", async () => {
    const gates = gatesOn("memory");
    let sent = 0;
    const replies = await killOften(
      () => gates.start("--audit", "audit.log"),
      () => times(20, () => read(`r${++sent}`)),
    );
    const logged = new Set(gates.records("audit.log").map(({ id }) => id));
    expect(allowed(replies).length).toBe(replies.length);
    expect(replies.length).toBeGreaterThan(KILLS);
    expect(replies.filter(({ id }) => !logged.has(id))).toEqual([]);
  });
});
