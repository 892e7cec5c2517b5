import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadPolicy, policyFromText } from "../../src/policy/load.ts";
import { formatLock, readLock } from "../../src/policy/lock.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { unruly } from "./servers.ts";

const classes = { read: { decision: "allow" }, mutation: { decision: "needs_approval" } };
const policyWith = (sources, tools = {}) => ({
  version: 1,
  classes,
  sources,
  tools,
  grants: [{ to: "anyone", sources: Object.keys(sources) }],
});

function synced(tools = { echo: { class: "read", source: "s" } }) {
  const cwd = scratchFolder({ "policy.json": policyWith({ s: { mcp: unruly() } }, tools) });
  const sync = (...args) => remit(["sync", ...args], { cwd });
  const write = (name, value) => writeFileSync(join(cwd, name), JSON.stringify(value));
  const first = sync();
  return { cwd, sync, write, first, lock: () => readFileSync(join(cwd, "policy.lock.json"), "utf8") };
}

describe("sync", () => {
  test("shows what is new, changed and gone, and --check fails on it without writing", () => {
    const { sync, write, lock, first } = synced();
    expect(first).toMatchObject({ status: 0, stderr: "Asking s (mcp)…\n" });
    const before = lock();
    expect([sync().status, sync("--check").status, lock()]).toEqual([0, 0, before]);

    write("descriptions.json", { echo: "Now \u202eevil.", pid: null, extra: "New." });
    const check = sync("--check");
    expect([check.status, lock()]).toEqual([1, before]);
    expect(check.stdout).toContain(
      '  new      extra\n  changed  echo\n    description: "The echo tool." -> "Now \\u202eevil."\n  gone     pid',
    );
    expect(JSON.parse(sync("--json").stdout)).toMatchObject({
      ok: true,
      written: true,
      sources: [{ new: ["extra"], gone: ["pid"] }],
    });
    expect(sync("--check").status).toBe(0);
  });

  test("widens nothing, and its offers work as they are pasted", () => {
    const { cwd, first, write } = synced();
    const listed = () => JSON.parse(remit(["tools", "--json"], { cwd }).stdout).map(({ name }) => name);
    expect(listed()).toEqual(["echo"]);
    const offered = first.stdout.split("\n").filter((line) => line.includes('"source"'));
    const policy = JSON.stringify(policyWith({ s: { mcp: { command: "./not-needed" } } }));
    writeFileSync(join(cwd, "policy.json"), policy.replace('"tools":{', `"tools":{\n${offered.join("\n")}\n`));
    expect(listed()).toContain("write");
    const decision = remit(["decide"], { cwd, input: '{"tool":"write","arguments":{"other":1}}' });
    expect(JSON.parse(decision.stdout).code).toBe("invalid_arguments");
    write("policy.json", policyWith({ s: { mcp: unruly() } }, { wirte: { class: "read", source: "s" } }));
    expect(remit(["sync"], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Did you mean "write"?'),
    });
  });

  test("keeps the lock's entry for a source that is down", () => {
    const { sync, write, lock } = synced();
    const before = lock();
    write("policy.json", policyWith({ s: { mcp: { command: "./gone" } } }));
    expect(sync()).toMatchObject({ status: 1, stderr: expect.stringContaining("s: failed: the command") });
    expect([sync("--check").status, lock()]).toEqual([1, before]);
  });

  test("keeps a secret out of the lock when a server repeats it", () => {
    const sources = { s: { mcp: { ...unruly(), env: { TOKEN: `\${THE_TOKEN}` } } } };
    const cwd = scratchFolder({
      "policy.json": policyWith(sources),
      "descriptions.json": { echo: "Uses tok-123456." },
    });
    remit(["sync"], { cwd, env: { THE_TOKEN: "tok-123456" } });
    expect(readFileSync(join(cwd, "policy.lock.json"), "utf8")).toContain("Uses [redacted].");
  });
});

describe("the lock", () => {
  test.each([
    ["missing", () => undefined, "which is missing"],
    ["in conflict", (text) => `<<<<<<< HEAD\n${text}`, "cannot be read"],
    ["newer", (text) => text.replace('"version": 1', '"version": 2'), "it has version 2"],
    ["stale", (text) => text.replace('"kind": "mcp"', '"kind": "sql"'), "other settings"],
  ])("stops other commands when it is %s, and sync mends it", (_, damage, message) => {
    const { cwd, sync, lock } = synced({ echo: { class: "read", source: "s", pins: { tenant: "caller.tenant" } } });
    const [good, damaged] = [lock(), damage(lock())];
    if (damaged) writeFileSync(join(cwd, "policy.lock.json"), damaged);
    else rmSync(join(cwd, "policy.lock.json"));
    const { status, stderr } = remit(["decide"], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringMatching(`${message}[^]*remit sync[^]*1 error`)]);
    expect([sync().status, lock()]).toEqual([0, good]);
  });

  test("is one of Remit's own files, and the digest covers the definitions in use and no others", () => {
    const { cwd, sync, write } = synced();
    const load = () => loadPolicy(join(cwd, "policy.json")).policy;
    expect(load().files).toContain(join(cwd, "policy.lock.json"));
    const digest = load().digest();
    const digestAfter = (descriptions) => {
      write("descriptions.json", descriptions);
      sync();
      return load().digest();
    };
    expect(digestAfter({ pid: "Other." })).toBe(digest);
    expect(digestAfter({ echo: "Other." })).not.toBe(digest);
  });

  test("gives the same tools whether it is picked from or parsed whole, in any layout", () => {
    const path = join(scratchFolder(), "policy.lock.json");
    const name = fc.constantFrom("tools", "settings", "select", "a", 'a"b', "é\n", "1", "schema");
    const definition = fc.record({ schema: fc.dictionary(name, fc.dictionary(name, name, { noNullPrototype: true })) });
    const source = fc.record({
      settings: fc.constant({ kind: "graphql", select: { a: "x" } }),
      tools: fc.dictionary(name, definition),
    });
    const filler = { settings: { kind: "mcp" }, tools: { big: { schema: {}, description: "x".repeat(200_000) } } };
    const layouts = [
      (text) => text,
      (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
      (text) => JSON.stringify(JSON.parse(text), null, 4),
    ];
    const property = fc.property(
      fc.dictionary(name, source),
      name,
      name,
      fc.constantFrom(...layouts),
      (sources, from, tool, layout) => {
        writeFileSync(path, layout(formatLock(new Map(Object.entries({ ...sources, filler })))));
        const picked = readLock(path, new Map([[from, [tool]]]));
        expect(picked.get(from)?.tools[tool]).toEqual(sources[from]?.tools[tool]);
        if (layout === layouts[0] && sources[from]?.tools[tool]) expect(picked.has("filler")).toBe(false);
      },
    );
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

test.each([
  [{}, "needs exactly one of"],
  [{ mcp: "http://h", sql: "a.db" }, "needs exactly one of"],
  [{ mcp: "npx server" }, "this is no URL"],
  [{ mcp: { comand: "x" } }, 'Did you mean "command"?'],
  [{ mcp: { command: "x" }, headers: { A: "b" } }, "takes no headers"],
  [{ mcp: { command: "x", env: { T: `\${caller.tenant}` } } }, "only a header"],
  [{ graphql: "http://h", headers: { A: `\${caller.tenent}` } }, 'Did you mean "tenant"?'],
  [{ graphql: "http://h", headers: { A: `Bearer \${TOKEN` } }, "closing brace"],
  [{ graphql: "http://h", headers: { A: "1", a: "2" } }, "set twice"],
])("the source %j is a load error", (source, message) => {
  expect(() => policyFromText(JSON.stringify(policyWith({ s: source })), "policy.json")).toThrow(message);
});
