import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { policyFromText } from "../../src/policy/load.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { CLASSES, load, newApprover, policyWith } from "../support/gate.ts";

const CAUSES = {
  "broken-schema.json": /:18:21: .*"nmber"[\s\S]*Did you mean "number"/,
  "empty-selector.json": /:26:13: .*selector is empty/,
  "grants-a-never-tool.json": /:25:9: .*"never"/,
  "misspelt-argument.json": /:38:16: .*"amuont"[\s\S]*Did you mean "amount"/,
  "misspelt-key.json": /:32:3: .*"rulez"[\s\S]*Did you mean "rules"/,
  "repeated-key.json": /:25:3: .*"grants" is repeated/,
  "rule-for-no-tool.json": /:35:16: .*empty list/,
  "unknown-class.json": /:13:16: .*"raed"[\s\S]*Did you mean "read"/,
};

test.each(readdirSync("test/policy/refused"))("%s exits with 2 before any decision", (name) => {
  const result = remit(["decide", "--policy", `test/policy/refused/${name}`], { input: '{"tool":"pay"}\n' });
  expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(CAUSES[name]) });
});

const errorOf = (text) => {
  try {
    policyFromText(text, "p.json");
  } catch (error) {
    return error;
  }
};

test("mistakes of every kind are reported at once, in order, without echoes", () => {
  const { diagnostics, message } = errorOf(`{
    "version": 1, "version": 1,
    "classes": { "read": { "decision": "alow" } },
    "tools": {
      "a": { "class": "raed", "descripton": "x" },
      "b": { "class": 5, "schema": { "properties": { "n": {} } }, "target": ["m"] }
    },
    "rules": [{ "id": "r", "when": "true && caller.tennant == \\"x\\"" }]
  }`);
  expect(diagnostics.map(({ line, column, message }) => `${line}:${column} ${message}`)).toEqual([
    '2:19 the key "version" is repeated',
    '3:40 "decision" must be "allow" or "needs_approval" or "never", not "alow"',
    '5:23 unknown class "raed"',
    '5:31 unknown key "descripton"',
    '6:23 "class" must be text, not 5',
    '6:78 tool "b" has no argument "m"',
    '8:15 "decision" is missing',
    '8:45 caller has no field "tennant"',
  ]);
  expect(message).toContain(
    `  5 |       "a": { "class": "raed", "descripton": "x" },\n    | ${" ".repeat(22)}^^^^^^\n`,
  );
});

const schema = { properties: { n: {}, s: {} } };
const tool = (more) => policyWith({ t: { class: "read", schema, ...more } });
const rest = (more) => policyWith({ t: { class: "read", schema }, u: { class: "read" } }, more);
const { keys } = newApprover();

test.each([
  [{ ...rest(), version: 2 }, "must be 1"],
  [[], "must be an object"],
  [{ version: 1, classes: CLASSES, tools: { "read_*": { class: "read" } } }, "no wildcard"],
  [tool({ class: "constructor" }), "unknown class"],
  [tool({ pins: { m: "caller.id" } }), 'no argument "m"'],
  [tool({ pins: { n: "tenant" } }), "must name a field of the caller"],
  [tool({ pins: { n: "caller.id.x" } }), "has no fields"],
  [tool({ schema: true, pins: { "a.b": "caller.id" } }), "cannot reach into"],
  [tool({ scope: { n: { optional: true } } }), "bounds nothing"],
  [tool({ scope: { n: { anyOf: [{ in: [1], else: "deny" }] } } }), 'unknown key "else"'],
  [tool({ scope: { n: { in: "caller.claim.x" } } }), 'Did you mean "claims"'],
  [tool({ scope: { n: { url: { hosts: ["https://example.com/"] } } } }), "only the host"],
  [tool({ target: ["s"], secret: ["s"] }), "is secret"],
  [tool({ secret: ["S"] }), 'Did you mean "s"'],
  [tool({ cost: "args.s", secret: ["s"] }), "would store the secret"],
  [tool({ cost: -1 }), "at least 0"],
  ...["a..b", "$.a", "a.*"].map((path) => [tool({ returns: [path] }), "Write a path"]),
  [rest({ rules: [{ id: "r", when: "now.hour > 17", decision: "deny" }] }), "now.getHours()"],
  [tool({ outcome: { tool: "t", expect: "result.up" } }), "is a mutation"],
  [rest({ grants: [{ to: "everyone", tools: ["t"] }] }), '"anyone" or an object'],
  [rest({ grants: [{ to: { role: ["a"] }, tools: ["t"] }] }), 'Did you mean "roles"'],
  [rest({ grants: [{ to: "anyone" }] }), "gives nothing"],
  [rest({ grants: [{ to: "anyone", tools: ["*"] }] }), 'unknown tool "*"'],
  [rest({ rules: [{ id: "r", tools: ["t", "u"], when: "args.n > 1", decision: "deny" }] }), '"u" has no argument "n"'],
  [rest({ rules: [{ id: "r", when: "args.m > 1", decision: "deny" }] }), 'no argument "m"'],
  [rest({ rules: [{ id: "r", when: "true", decision: "allow" }] }), '"deny" or "needs_approval"'],
  [rest({ rules: [{ id: "r", classes: [], when: "true", decision: "deny" }] }), "empty list"],
  [rest({ rules: [1, 2].map(() => ({ id: "r", when: "true", decision: "deny" })) }), "used twice"],
  [rest({ budgets: [{ id: "b", per: "run", limit: {} }] }), "limit is empty"],
  [rest({ budgets: [{ id: "b", per: "run", window: "1 day", limit: { calls: 1 } }] }), "must be a duration"],
  [rest({ budgets: [{ id: "b", per: "run", tools: ["t"], limit: { turns: 1 } }] }), "turns count only"],
  [rest({ approval: { by: ["oncall"] } }), "unknown approver or group"],
  [rest({ approval: { by: "host", quorum: 2 } }), "one person"],
  [rest({ approvers: { a: { keys: ["abc"] } } }), "not a public key"],
  [rest({ approvers: { a: { keys }, b: { keys } } }), "count twice"],
])("mistake %# is refused", (document, text) => expect(errorOf(JSON.stringify(document))?.message).toContain(text));

test.each([
  ["", "the file is empty"],
  ['{"version": 1 "tools": {}}', "1:15: error: expected a comma"],
  ["{“version”: 1}", "straight double quotes"],
  ['{"tools": {"__proto__": {}}}', "cannot be a key"],
  ['{"tools": {"\\u005f_proto__": {}}}', "cannot be a key"],
  ['{"version": 9007199254740993}', "cannot be held exactly"],
  ["[".repeat(100_000), "nested too deeply"],
])("text %# is refused", (text, cause) => expect(errorOf(text).message).toContain(cause));

test("a rule for tools that differ loads if it looks first", () => {
  const rules = [{ id: "r", tools: ["t", "u"], when: "has(args.n) && args.n > 1", decision: "deny" }];
  expect(load(rest({ rules })).policy.tools.get("u").rules).toHaveLength(1);
});

test("comments, trailing commas, a BOM and CRLF change nothing, not even the digest", () => {
  const clean = JSON.stringify(rest(), null, 2);
  const saved = `// A policy\n${clean.replace(/\n}$/, ", /* end */\n}")}`.replaceAll("\n", "\r\n");
  expect(policyFromText(saved, "p.json").policy.digest()).toBe(load(rest()).policy.digest());
  const cwd = scratchFolder({ "policy.json": `\ufeff${saved}`, "wide.json": Buffer.from(`\ufeff${clean}`, "utf16le") });
  expect(remit([], { cwd, input: '{"tool":"u"}' }).stdout).toContain('"allow"');
  expect(remit(["--policy", "wide.json"], { cwd }).stderr).toBe(
    "Cannot read the policy wide.json: it is not UTF-8 text. Save it as UTF-8.\n",
  );
});

test("the lock is one of Remit's own files even before the policy has a source", () => {
  expect(policyFromText(JSON.stringify(rest()), "/p/policy.json").policy.files).toContain("/p/policy.lock.json");
});
