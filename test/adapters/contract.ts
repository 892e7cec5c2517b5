import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createGate, generateKey, signApproval } from "../../src/index.ts";
import { scratchFolder } from "../support/cli.ts";

/** One framework with its own mock model, which makes the scripted calls, one a turn, and then stops. */
export type Driver = (options: () => object, script: Step[], prompt?: string) => Promise<Chat>;
export type Step = { id: string; tool: string; args: object };

export interface Chat {
  isPaused(): boolean;
  /** Goes on from the stored history with a new adapter, as a later HTTP request would. */
  resume(approved: boolean): Promise<void>;
  /** The tools that the model was offered, with their schemas. */
  offered(): Record<string, { properties?: object }>;
  /** All that the model was last sent, as text. */
  told(): string;
}

const key = generateKey();
const schema = { type: "object", properties: { order: { type: "string" }, tenant: { type: "string" } } };
const pinned = { schema, pins: { tenant: "caller.tenant" } };
const policy = {
  version: 1,
  classes: {
    read: { decision: "allow" },
    confirmed: { decision: "needs_approval", approval: { by: "host" } },
    signed: { decision: "needs_approval", approval: { by: ["boss"] } },
  },
  approvers: { boss: { keys: [key.publicKey] } },
  tools: {
    "read-order": { class: "read", ...pinned, returns: ["status"] },
    "cancel-order": { class: "confirmed", ...pinned, cost: 1 },
    refund: { class: "signed", ...pinned, cost: 1 },
    track: { class: "read", schema, scope: { order: { from: ["user"] } } },
    for_staff: { class: "read" },
    no_handler: { class: "read" },
  },
  grants: [
    { to: "anyone", tools: ["read-order", "cancel-order", "refund", "track", "no_handler"] },
    { to: { roles: ["staff"] }, tools: ["for_staff"] },
  ],
  rules: [{ id: "locked", tools: ["read-order"], when: "args.order == 'locked'", decision: "deny", reason: "Locked." }],
  budgets: [{ id: "spend", per: "run", limit: { cost: 2 } }],
};
const caller = { id: "ana", tenant: "acme-pinned" };
const step = (tool: string, order = "o1", id = "c1") => ({ id, tool, args: { order } });

export async function shop(more: object = {}) {
  const audit = join(scratchFolder(), "audit.ndjson");
  const gate = await createGate({ policy, state: "memory", audit });
  onTestFinished(() => gate.close());
  const ran = [];
  const asked = [];
  const handler = (args, { tool }) => {
    ran.push({ tool, ...args });
    return { status: "shipped", note: "private-note for order-from-tool" };
  };
  const handlers = {
    "read-order": handler,
    "cancel-order": handler,
    refund: handler,
    track: handler,
    for_staff: handler,
  };
  return {
    gate,
    ran,
    asked,
    options: () => ({ gate, handlers, caller, run: "r1", onApproval: (decision) => asked.push(decision), ...more }),
    sign: (verdict) => gate.submit(asked[0].approval, signApproval(asked[0].approval, key.privateKey, { verdict })),
    totals: async () => (await gate.decide({ op: "end", caller, run: "r1" })).totals,
    logged: () => readFileSync(audit, "utf8").match(/(?<="decision":")\w+/g),
  };
}

export function adapterContract(start: Driver) {
  test("offers only this caller's tools, without pinned arguments", async () => {
    const offered = (await start((await shop()).options, [])).offered();
    expect(Object.keys(offered)).toEqual(["cancel-order", "read-order", "refund", "track"]);
    expect(Object.keys(offered.refund.properties)).toEqual(["order"]);
  });

  test.each([
    [{ trustUserMessage: false }, 'Did you mean "trustUserMessages"?'],
    [{ runId: "r2" }, 'no option "runId"'],
    [{ gate: Promise.resolve() }, "await createGate"],
    [{ handlers: undefined }, "handlers are missing"],
    [{ handlers: { readOrder() {} } }, 'as its tool is: "read-order"'],
  ])("refuses the slip %o", async (slip, message) => {
    await expect(start((await shop(slip)).options, [])).rejects.toThrow(message);
  });

  test("runs an allowed call once with its pins, and fences the result", async () => {
    const { options, ran, logged } = await shop();
    const chat = await start(options, [step("read-order")]);
    expect(ran).toEqual([{ tool: "read-order", order: "o1", tenant: caller.tenant }]);
    expect(chat.told()).toContain("shipped");
    expect(chat.told()).not.toMatch(/private-note|acme-pinned/);
    expect(logged()).toEqual(["allow"]);
  });

  test("tells the model why a call was denied", async () => {
    const { options, ran, logged } = await shop();
    const otherTenant = { id: "c2", tool: "read-order", args: { order: "o1", tenant: "other" } };
    const chat = await start(options, [step("read-order", "locked"), otherTenant]);
    expect(ran).toEqual([]);
    expect(chat.told()).toMatch(/Locked\..*pinned_argument/s);
    expect(logged()).toEqual(["deny", "deny"]);
  });

  test("does not run a tool that was not offered", async () => {
    const { options, ran } = await shop();
    await start(options, [{ id: "c1", tool: "for_staff", args: {} }]).catch(() => {});
    expect(ran).toEqual([]);
  });

  test("pauses for the host, resumes, and charges the budget once", async () => {
    const { options, ran, asked, totals, logged } = await shop();
    const chat = await start(options, [step("cancel-order")]);
    expect([chat.isPaused(), ran]).toEqual([true, []]);
    await chat.resume(true);
    expect([chat.isPaused(), ran.length]).toEqual([false, 1]);
    expect(chat.told()).toContain("shipped");
    expect([asked.length, logged()]).toEqual([1, ["needs_approval", "allow"]]);
    expect(await totals()).toMatchObject({ calls: 1, cost: 1 });
  });

  test("resumes after a rejection without running or charging", async () => {
    const { options, ran, totals } = await shop();
    const chat = await start(options, [step("cancel-order")]);
    await chat.resume(false);
    expect([chat.isPaused(), ran]).toEqual([false, []]);
    expect(await totals()).toMatchObject({ calls: 0, cost: 0 });
  });

  test.each(["o1", "o2"])("an approval does not cover a later call with the same id, for order %s", async (order) => {
    const { options, ran } = await shop();
    const chat = await start(options, [step("cancel-order"), step("cancel-order", order)]);
    // A framework may refuse the repeated id itself.
    await chat.resume(true).catch(() => {});
    expect(ran).toEqual([{ tool: "cancel-order", order: "o1", tenant: caller.tenant }]);
  });

  test("pauses for a signature, resumes, and charges the budget once", async () => {
    const { options, ran, sign, totals, logged } = await shop();
    const chat = await start(options, [step("refund")]);
    expect(chat.isPaused()).toBe(true);
    await sign("approve");
    await chat.resume(true);
    expect([chat.isPaused(), ran.length]).toEqual([false, 1]);
    expect(logged()).toEqual(["needs_approval", "allow"]);
    expect(await totals()).toMatchObject({ calls: 1, cost: 1 });
  });

  test("an approval in the history is no signature", async () => {
    const { options, ran } = await shop();
    const chat = await start(options, [step("refund")]);
    await chat.resume(true);
    expect(ran).toEqual([]);
    expect(chat.told()).toContain("approval_required");
  });

  test("an approver's rejection holds against the history", async () => {
    const { options, ran, sign } = await shop();
    const chat = await start(options, [step("refund")]);
    await sign("reject");
    await chat.resume(true);
    expect(ran).toEqual([]);
    expect(chat.told()).toContain("approval_rejected");
  });

  test("the user's rejection holds although an approver has signed", async () => {
    const { options, ran, sign } = await shop();
    const chat = await start(options, [step("refund")]);
    await sign("approve");
    await chat.resume(false);
    expect([chat.isPaused(), ran]).toEqual([false, []]);
  });

  test("the user's words become an origin, and a tool's do not", async () => {
    const { options, ran } = await shop();
    const script = [step("track", "order-from-user"), step("track", "order-from-tool", "c2")];
    const chat = await start(options, script, "Where is order-from-user please");
    expect(ran).toEqual([{ tool: "track", order: "order-from-user" }]);
    expect(chat.told()).toContain("out_of_scope");
  });

  test("what a model writes to a sub-agent is not the user's", async () => {
    const { options, ran } = await shop();
    let inner: Chat;
    const delegate = async () => {
      inner = await start(options, [step("track", "order-from-model")], "Track order-from-model now");
    };
    await start(() => ({ ...options(), handlers: { "read-order": delegate } }), [step("read-order")]);
    expect(ran).toEqual([]);
    expect(inner.told()).toContain("out_of_scope");
  });
}
