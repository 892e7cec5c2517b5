// Each limit that the docs state, tried at the limit and one past it. The figures are the docs', not the source's.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { gateFor, newApprover, policyWith } from "../support/gate.ts";

const MIB = 2 ** 20;
const text = (length, start = "") => start.padEnd(length, "a");
const list = (length, item) => Array.from({ length }, (_, index) => item(index));
/** The memory store evicts once it holds twice a cap. */
const overCap = (cap) => 2 * cap + 1;
const scoped = (scope) => ({ class: "read", schema: { properties: { value: {} } }, scope: { value: scope } });
const call = (tool, value) => ({ tool, arguments: { value }, run: "r" });

const approver = newApprover();
const tools = {
  any: { class: "read", schema: true, target: ["value"] },
  ask: { class: "mutation", schema: true },
  file: scoped({ path: { under: ["/srv"], resolve: false } }),
  shell: scoped({ shell: { allow: ["echo"] } }),
  typed: scoped({ from: ["user", "template", "found"] }),
  find: { class: "read", schema: true, vouches: { found: ["$"] } },
  match: { class: "read", schema: true },
};
const policy = policyWith(tools, {
  approvers: { ann: { keys: approver.keys } },
  approval: { by: ["ann"] },
  rules: [{ id: "pattern", tools: ["match"], when: "'b'.matches(args.value)", decision: "deny" }],
});

/** Rows of a name, the limit, and a function that sends what has that size and gives the last reply. */
function holdAt(refusal, rows) {
  test.each(rows)("%s: %i", (_, limit, attempt) => {
    const codeAt = (size) => attempt(size, gateFor(policy).send).code;
    expect([codeAt(limit), codeAt(limit + 1)]).toEqual(["allowed", refusal]);
  });
}
const sending = (request) => (size, send) => send({ tool: "any", ...request(size) });

describe("wire.md", () => {
  const nested = (levels) => JSON.parse("[".repeat(levels) + "]".repeat(levels));
  holdAt("invalid_request", [
    ["levels", 64, sending((size) => call("any", nested(size - 2)))],
    ["values", 100_000, sending((size) => call("any", Array(size - 5).fill(0)))],
    ["run", 1024, sending((size) => ({ run: text(size) }))],
    ...["id", "tenant", "surface", "agent", "task"].map((field) => [
      `caller.${field}`,
      1024,
      sending((size) => ({ caller: { [field]: text(size) } })),
    ]),
    ["a role", 1024, sending((size) => ({ caller: { roles: [text(size)] } }))],
    ["roles", 1024, sending((size) => ({ caller: { roles: list(size, String) } }))],
    ["id", 8192, sending((size) => ({ id: text(size) }))],
    ["cwd", 4096, sending((size) => ({ cwd: text(size, "/") }))],
    ["approval", 32, sending((size) => ({ approval: Array(size).fill(true) }))],
  ]);

  test("a line: 4 MiB, not counting its ending", () => {
    const line = (size) => `${text(size - 3, '{"tool":"any","arguments":{"a":"')}"}}\r\n`;
    const cwd = scratchFolder({ "policy.json": policy });
    const { stdout } = remit(["decide", "--state", "memory"], { cwd, input: line(4 * MIB + 1) + line(4 * MIB) });
    expect(stdout.match(/(?<="code":")\w+/g)).toEqual(["invalid_request", "allowed"]);
  });

  test("a caller's latest 4,096 calls take a result", () => {
    const { send } = gateFor(policy);
    const calls = list(overCap(4096), () => send({ tool: "any" }));
    const codes = [calls[0], calls.at(-4096)].map(({ execution }) => send({ op: "result", execution, ok: true }).code);
    expect(codes).toEqual(["invalid_request", undefined]);
  });
});

describe("scopes.md and shell.md", () => {
  const shell = (line) => sending((size) => call("shell", line(size)));
  holdAt("out_of_scope", [
    ["a path", 4096, sending((size) => call("file", text(size, `/srv${"/a".repeat(2000)}`)))],
    ["a name", 255, sending((size) => call("file", `/srv/${text(size)}`))],
    ["a shell line", 262_144, shell((size) => text(size, "echo "))],
    ["levels", 37, shell((size) => `${"( ".repeat(size)}echo${" )".repeat(size)}`)],
    ["substitutions", 18, shell((size) => `${"echo $(".repeat(size)}echo${")".repeat(size)}`)],
    ["words in a command", 2000, shell((size) => `echo${" a".repeat(size - 1)}`)],
    ["variables", 100, shell((size) => list(size, (index) => `v${index}=1;`).join(""))],
  ]);
});

describe("conditions.md", () => {
  holdAt("rule_error", [["a computed pattern", 256, sending((size) => call("match", text(size)))]]);
});

describe("origins.md", () => {
  const afterTyping = (send, typed, value) => {
    send({ op: "user", text: typed, run: "r" });
    return send(call("typed", value));
  };
  const afterFinding = (send, query, result, value) => {
    send({ op: "result", execution: send(call("find", query)).execution, ok: true, result, run: "r" });
    return send(call("typed", value));
  };
  const words = (count) => list(count, (index) => `w${index}`);
  holdAt("out_of_scope", [
    ["a phrase", 16_384, (size, send) => afterTyping(send, text(size, "two "), text(size, "two "))],
    ["a blank", 80, (size, send) => afterTyping(send, 'Call it "Bill for {name}"', `Bill for ${text(size)}`)],
    ["words in a message", 12_000, (size, send) => afterTyping(send, words(size).join(" "), "w6000")],
    ["values in a result", 30_000, (size, send) => afterFinding(send, "", words(size), "w15000")],
    ["words in a vouching call", 20_000, (size, send) => afterFinding(send, words(size).join(" "), "zz", "zz")],
  ]);
});

describe("approvals.md", () => {
  test("a caller's unsigned pending actions: 1,000", () => {
    const { send } = gateFor(policy);
    const asked = list(overCap(1000), (index) => send(call("ask", index)));
    const codes = [asked.length - 1000, 0].map(
      (index) => send({ ...call("ask", index), approval: approver.approve(asked[index]) }).code,
    );
    expect(codes).toEqual(["approved", "approval_invalid"]);
  });
});

describe("policy.md", () => {
  test("a target in the log: 1,024 characters", () => {
    const { send, events } = gateFor(policy);
    for (const size of [1024, 1025]) send(call("any", text(size)));
    expect(events[0].target.value).toBe(text(1024));
    expect(events[1].target.value).not.toContain(text(1025));
  });

  test("the file: 64 MiB", () => {
    const file = join(scratchFolder(), "policy.json");
    writeFileSync(file, JSON.stringify(policy).padEnd(64 * MIB));
    expect(loadPolicy(file).policy.tools.size).toBe(Object.keys(tools).length);
    truncateSync(file, 64 * MIB + 1);
    expect(() => loadPolicy(file)).toThrow("larger than 64 MiB");
  });
});
