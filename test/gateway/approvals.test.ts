import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { unruly } from "../sources/servers.ts";
import { remit } from "../support/cli.ts";
import { auditOf, CLIENTS, connect, project, raw, SLOW, textOf, toolCall, where } from "./client.ts";

const base = {
  sources: { s: { mcp: unruly() } },
  tools: { write: { class: "ask", source: "s" }, echo: { class: "read", source: "s" } },
  budgets: [{ id: "two", per: "run", tools: ["write"], limit: { calls: 2 } }],
};

function writes(folder) {
  const log = join(folder, "calls.log");
  return existsSync(log) ? readFileSync(log, "utf8").split("write").length - 1 : 0;
}

describe("signed approvals", () => {
  async function signedProject() {
    const folder = await project({ ...base, approvers: { op: { keys: [] } }, approval: { by: ["op"] } });
    const key = join(folder, "op.key");
    expect(remit(["keygen", "op", "--out", key, ...where(folder)]).status).toBe(0);
    const answer = (verb, id) => expect(remit([verb, id, "--key", key, "--yes", ...where(folder)]).status).toBe(0);
    return { folder, answer };
  }

  /** Starts a call, and gives it with the id that its progress names. */
  async function waiting(call, args, options = {}) {
    let id: string | undefined;
    const onprogress = ({ message }) => {
      id = message.split(" ").at(-1);
    };
    const result = call("write", args, { ...options, onprogress });
    await vi.waitFor(() => expect(id).toBeDefined(), SLOW);
    return { id, result };
  }

  test.each(["1.x", "2.x modern"])("a call of the %s client waits, and a cancelled one never runs", async (kind) => {
    const { folder, answer } = await signedProject();
    const { call } = await connect(kind, folder);

    const cancel = new AbortController();
    const dropped = await waiting(call, { value: 1 }, { signal: cancel.signal });
    cancel.abort();
    await expect(dropped.result).rejects.toThrow();
    await call("echo");
    answer("approve", dropped.id);

    const rejected = await waiting(call, { value: 2 });
    answer("reject", rejected.id);
    expect(textOf(await rejected.result)).toContain("approval_rejected");

    const approved = await waiting(call, { value: 3 });
    expect(writes(folder)).toBe(0);
    answer("approve", approved.id);
    expect(textOf(await approved.result)).toBe('{"wrote":{"value":3}}');
    expect(writes(folder)).toBe(1);
  });

  test("after the wait the model hears that it is pending, and the same call later runs", async () => {
    const { folder, answer } = await signedProject();
    const { call, stderr } = await connect("2.x legacy", folder, { args: ["--wait", "100ms"] });
    const pending = await call("write");
    const { approval } = pending._meta["dev.remit/decision"];
    expect(textOf(pending)).toContain(`The call has not run. Approval ${approval} is pending`);
    await vi.waitFor(
      () => expect(stderr()).toMatch(new RegExp(`remit approve ${approval} .*--state .* --key KEY_FILE`)),
      SLOW,
    );
    answer("approve", approval);
    expect((await call("write")).isError).toBeUndefined();
    expect((await call("write")).isError).toBe(true);
    expect(writes(folder)).toBe(1);
  });

  test("a client that leaves takes its waiting call with it", async () => {
    const { folder } = await signedProject();
    const { stdout, status } = remit(["mcp", ...where(folder)], { input: JSON.stringify(toolCall(1, "write")) });
    expect([status, textOf(JSON.parse(stdout).result), writes(folder)]).toEqual([
      0,
      expect.stringContaining("is pending"),
      0,
    ]);
  });
});

describe('under "by": "host"', () => {
  const hostProject = () => project({ ...base, approval: { by: "host" } });

  test.each(CLIENTS)("the %s client is asked, and each call is charged once", async (kind) => {
    const folder = await hostProject();
    const actions = ["decline", "accept", "cancel", "accept"];
    const asked = [];
    const elicit = ({ message }) => asked.push(message) && { action: actions.shift() };
    const { call } = await connect(kind, folder, { elicit });
    const codes = [];
    for (let turn = 0; turn < 5; turn++)
      codes.push((await call("write", { value: "a\u202eb" }))._meta["dev.remit/decision"].code);
    expect(codes).toEqual(["approval_required", "approved", "approval_required", "approved", "budget_exceeded"]);
    expect(asked[0]).toMatch(/^Allow write\?\n.*\n\{\n {2}"value": "a\\u202eb"\n\}$/);
    expect(asked[0]).toMatch(/needs approval\.\n\{/);
    expect(writes(folder)).toBe(2);
    expect(auditOf(folder).filter(({ code }) => code === "approved")).toHaveLength(2);
  });

  test("a client of the older protocol that fails to ask has not confirmed", async () => {
    const folder = await hostProject();
    const { call } = await connect("1.x", folder, { elicit: () => Promise.reject(new Error("no window")) });
    expect(textOf(await call("write"))).toContain("The call has not run. The user did not confirm it.");
    expect(writes(folder)).toBe(0);
  });

  test("a client that cannot ask gets a refusal that says so", async () => {
    const { call } = await connect("2.x modern", await hostProject());
    expect(textOf(await call("write"))).toContain("this client cannot ask");
  });

  test("an answer counts only for the question that was asked, and once", async () => {
    const folder = await hostProject();
    const { send } = raw(folder);
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
    };
    const yes = { _meta, inputResponses: { question: { action: "accept" } } };
    const { result } = await send(toolCall(1, "write", { value: 1 }, yes));
    expect(result.resultType).toBe("input_required");
    const { requestState } = result;
    expect((await send(toolCall(2, "write", { value: 2 }, { ...yes, requestState }))).error.code).toBe(-32602);
    expect((await send(toolCall(3, "write", { value: 1 }, { ...yes, requestState: "made-up" }))).error.code).toBe(
      -32602,
    );
    expect(writes(folder)).toBe(0);
    expect((await send(toolCall(4, "write", { value: 1 }, { ...yes, requestState }))).result.resultType).toBe(
      "complete",
    );
    expect((await send(toolCall(5, "write", { value: 1 }, { ...yes, requestState }))).error.code).toBe(-32602);
    expect(writes(folder)).toBe(1);
  });

  test("a call that is cancelled while the user is asked does not run on a late yes", async () => {
    const folder = await hostProject();
    const { send, child, nextLine, close } = raw(folder);
    const tell = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const params = {
      protocolVersion: "2025-11-25",
      capabilities: { elicitation: {} },
      clientInfo: { name: "t", version: "1" },
    };
    await send({ jsonrpc: "2.0", id: "i", method: "initialize", params });
    const question = await send(toolCall("c", "write"));
    tell({ method: "notifications/cancelled", params: { requestId: "c" } });
    expect(JSON.parse(await nextLine()).method).toBe("notifications/cancelled");
    tell({ id: question.id, result: { action: "accept" } });
    expect((await send(toolCall("d", "write"))).method).toBe("elicitation/create");
    expect([(await close()).status, writes(folder)]).toEqual([0, 0]);
  });
});
