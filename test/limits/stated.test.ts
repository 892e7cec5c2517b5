// Each limit that the docs state, tried at the limit and one past it. The figures are the docs', not the source's.
import { symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../src/policy/load.ts";
import { evaluate } from "../eval/transcripts.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { gateFor, newApprover, policyWith } from "../support/gate.ts";
import { list, MIB, overCap, text } from "./edges.ts";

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
  search: { class: "read", schema: true },
  mail: scoped({ email: { domains: ["example.com"] } }),
};
const policy = policyWith(tools, {
  approvers: { ann: { keys: approver.keys } },
  approval: { by: ["ann"] },
  rules: [
    { id: "pattern", tools: ["match"], when: "'b'.matches(args.value)", decision: "deny" },
    { id: "search", tools: ["search"], when: "args.value[0].contains(args.value[1])", decision: "deny" },
  ],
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
    ["an address", 254, sending((size) => call("mail", "@example.com".padStart(size, "a")))],
    ["a shell line", 262_144, shell((size) => text(size, "echo "))],
    ["levels", 37, shell((size) => `${"( ".repeat(size)}echo${" )".repeat(size)}`)],
    ["substitutions", 18, shell((size) => `${"echo $(".repeat(size)}echo${")".repeat(size)}`)],
    ["words in a command", 2000, shell((size) => `echo${" a".repeat(size - 1)}`)],
    ["words in an expansion", 2000, shell((size) => `for v in {1..${size}}; do echo; done`)],
    ["choices that each double the states, to 64", 6, shell((size) => list(size, (n) => `echo && v${n}=1; `).join(""))],
    ["variables", 100, shell((size) => list(size, (index) => `v${index}=1;`).join(""))],
  ]);

  const pathPolicy = (path) => policyWith({ file: scoped({ path }) });

  test("a glob: 4,096 characters", () => {
    const loading = (size) => () => gateFor(pathPolicy({ under: ["/srv"], except: [text(size, "*")] }));
    expect(loading(4096)).not.toThrow();
    expect(loading(4097)).toThrow("at most 4096");
  });

  test("links in one path: 40", () => {
    const folder = scratchFolder();
    for (const index of list(41, Number)) symlinkSync(String(index), join(folder, String(index + 1)));
    const { send } = gateFor(pathPolicy({ under: [folder] }));
    expect([40, 41].map((size) => send(call("file", `${folder}/${size}`)).code)).toEqual(["allowed", "out_of_scope"]);
  });
});

describe("conditions.md", () => {
  holdAt("rule_error", [
    ["a computed pattern", 256, sending((size) => call("match", text(size)))],
    ["a search in a million characters", 1000, sending((size) => call("search", [text(1e6), text(size, "b")]))],
  ]);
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

describe("budgets.md and results.md", () => {
  test("an allowance's latest 4,096 failed actions", () => {
    const { send } = gateFor({ ...policy, budgets: [{ id: "b", per: "caller", limit: { retries: 0 } }] });
    const count = overCap(4096);
    for (const index of list(count, Number)) {
      send({ op: "result", run: "r", execution: send(call("any", index)).execution, ok: false });
    }
    expect([count - 4096, 0].map((index) => send(call("any", index)).code)).toEqual(["budget_exceeded", "allowed"]);
  });

  /** Makes a mutation for each value, then a read for each that is given, and counts the mutations that it verified. */
  function verified(values, looked) {
    const outcome = { tool: "any", arguments: { value: "args.value" }, expect: "true" };
    const change = { class: "read", schema: true, outcome };
    const { send } = gateFor(policyWith({ any: tools.any, change }));
    const run = (tool, value) =>
      send({ op: "result", run: "r", execution: send(call(tool, value)).execution, ok: true });
    for (const value of values) run("change", value);
    for (const value of looked) run("any", value);
    return send({ op: "end", run: "r" }).mutations.filter((each) => each.outcome === "verified").length;
  }

  test("one read settles 64 mutations", () => {
    expect([64, 65].map((count) => verified(Array(count).fill(0), [0]))).toEqual([64, 64]);
  });

  test("a run's latest 1,000 outcome checks", () => {
    const values = list(overCap(1000), Number);
    expect([values.at(-1000), 0].map((value) => verified(values, [value]))).toEqual([1, 0]);
  });
});

describe("eval.md", () => {
  test("a transcript: 64 MiB", async () => {
    const transcript = (size) => '{"role":"assistant","content":"Done."}'.padEnd(size);
    expect((await evaluate(transcript(64 * MIB))).tasks[0].status).toBe("pass");
    await expect(evaluate(transcript(64 * MIB + 1))).rejects.toThrow("larger than 64 MiB");
  });
});

describe("policy.md", () => {
  test("a target in the log: 1,024 characters", () => {
    const { send, events } = gateFor(policy);
    for (const size of [1024, 1025]) send(call("any", text(size)));
    expect(events[0].target.value).toBe(text(1024));
    expect(events[1].target.value).not.toContain(text(1025));
  });

  test("nesting: 256 levels", () => {
    const nested = (levels) => JSON.parse(`${"[".repeat(levels)}0${"]".repeat(levels)}`);
    // Four levels lead to the value.
    const loading = (size) => () =>
      gateFor(policyWith({ t: { class: "read", schema: { default: nested(size - 4) } } }));
    expect(loading(256)).not.toThrow();
    expect(loading(257)).toThrow("more than 256 levels");
  });

  test("the file: 64 MiB", () => {
    const file = join(scratchFolder(), "policy.json");
    writeFileSync(file, JSON.stringify(policy).padEnd(64 * MIB));
    expect(loadPolicy(file).policy.tools.size).toBe(Object.keys(tools).length);
    truncateSync(file, 64 * MIB + 1);
    expect(() => loadPolicy(file)).toThrow("larger than 64 MiB");
  });
});
