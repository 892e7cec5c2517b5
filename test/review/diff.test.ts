import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { diffPolicies } from "../../src/review/diff/diff.ts";
import { scratchFolder } from "../support/cli.ts";
import { edited, key, load, SUPPORT } from "./policies.ts";

const diff = (before, after, options = {}) => diffPolicies(load(before), load(after), options);
const refund = (p) => p.tools.refund_order;
const amount = (p) => refund(p).schema.properties.amount;
const paths = (p) => p.tools.read_file.scope.path.path;
const set = Object.assign;

/** The edit, the key that is reported, and whether an example can be built. */
const WIDER = {
  "a new role": [(p) => p.grants[2].to.roles.push("intern"), "grants", true],
  "a selector key removed": [(p) => delete p.grants[2].to.surfaces, "grants", true],
  "a new granted tool": [
    (p) => set(p.tools, { ping: { class: "read" } }) && p.grants[0].tools.push("ping"),
    "grants",
    true,
  ],
  "no identity needed": [(p) => delete p.tools.get_order.identity, "identity", true],
  "a looser class": [(p) => set(p.classes.mutation, { decision: "allow" }), "class", true],
  "a pin removed": [(p) => delete p.tools.get_order.pins, "pins", true],
  "a pin from elsewhere": [(p) => set(p.tools.get_order.pins, { tenant: "caller.id" }), "pins"],
  "a scope removed": [(p) => delete refund(p).scope, "scope", true],
  "a scope made optional": [(p) => set(p.tools.read_file.scope.path, { optional: true }), "scope", true],
  "a scope that asks": [(p) => set(p.tools.read_file.scope.path, { else: "needs_approval" }), "scope", true],
  "a higher root": [(p) => set(paths(p), { under: ["/srv"] }), "scope", true],
  "a root with a longer name": [(p) => set(paths(p), { under: ["/srv/docs-old"] }), "scope", true],
  "an exception removed": [(p) => paths(p).except.pop(), "scope", true],
  "a root inside an exception": [(p) => set(paths(p), { under: ["/srv/docs/.env"] }), "scope", true],
  "a bare domain": [(p) => p.tools.fetch_page.scope.url.url.hosts.push("example.com"), "scope", true],
  "a port": [(p) => p.tools.fetch_page.scope.url.url.hosts.push("a.example.com:8443"), "scope", true],
  "a scheme": [(p) => set(p.tools.fetch_page.scope.url.url, { schemes: ["http"] }), "scope", true],
  "a lower minimum": [(p) => set(amount(p), { minimum: 0 }), "schema", true],
  "a longer enum": [(p) => refund(p).schema.properties.method.enum.push("cash"), "schema", true],
  "a new argument": [(p) => set(refund(p).schema.properties, { force: {} }), "schema", true],
  "a new argument through required": [(p) => refund(p).schema.required.push("force"), "schema", true],
  "an open schema": [(p) => set(refund(p).schema, { additionalProperties: true }), "schema", true],
  "a rule removed": [(p) => p.rules.shift(), "rules", true],
  "a rule that asks": [(p) => set(p.rules[0], { decision: "needs_approval" }), "rules", true],
  "a higher threshold": [(p) => set(p.rules[0], { when: "args.amount > 700" }), "rules", true],
  "a rule moved to another tool": [(p) => set(p.rules[1], { tools: ["read_file"] }), "rules"],
  "a budget removed": [(p) => p.budgets.pop(), "budgets", true],
  "a higher limit": [(p) => set(p.budgets[1].limit, { calls: 21 }), "budgets", true],
  "a budget renamed": [(p) => set(p.budgets[0], { id: "day" }), "budgets"],
  "a shorter window": [(p) => set(p.budgets[0], { window: "1h" }), "budgets"],
  "another per": [(p) => set(p.budgets[0], { per: "caller" }), "budgets"],
  "a stricter class outside a budget": [(p) => set(p.tools.read_file, { class: "mutation" }), "budgets"],
  "a lower cost": [(p) => set(p.tools.read_file, { cost: 1 }), "cost", true],
  "a new key": [(p) => p.approvers.ana.keys.push(key("d")), "approvers"],
  "a new tenant": [(p) => p.approvers.ana.tenants.push("globex"), "approvers"],
  "every tenant": [(p) => delete p.approvers.ana.tenants, "approvers"],
  "a new member of a group": [(p) => set(p.approvers.cho, { groups: ["oncall"] }), "approval"],
  "a longer ttl": [(p) => set(p.approval, { ttl: "11m" }), "approval"],
  "a lower quorum": [(p) => delete p.approval.quorum, "approval"],
  "approving oneself": [(p) => delete p.approval.excludeCaller, "approval"],
  "the host's prompt": [(p) => set(refund(p), { approval: { by: "host" } }), "approval"],
  "a label removed": [(p) => delete p.tools.read_ticket.labels, "labels"],
  "a new voucher": [(p) => p.tools.get_order.vouches.customer.push("note"), "vouches"],
  "more of a result": [(p) => p.tools.get_order.returns.push("card"), "returns"],
  "all of a result": [(p) => delete p.tools.get_order.returns, "returns"],
  "more in the log": [(p) => refund(p).target.push("amount"), "target"],
  "a secret removed": [(p) => delete refund(p).secret, "secret"],
  "an outcome removed": [(p) => delete refund(p).outcome, "outcome"],
  "a new source": [(p) => set(p, { sources: { files: { mcp: { command: "server" } } } }), "sources"],
};

const HARMLESS = {
  "reordered lists": (p) =>
    [p.grants, p.rules, p.budgets, paths(p).under, refund(p).schema.required].map((list) => list.reverse()),
  "descriptions and reasons": (p) => [
    set(refund(p), { description: "x" }),
    set(amount(p), { description: "y" }),
    set(p.rules[0], { reason: "z" }),
  ],
  "a respaced condition": (p) => set(p.rules[1], { when: '("untrusted"  in run.labels)' }),
  "a respelt duration": (p) => [set(p.budgets[0], { window: "1d" }), set(p.approval, { ttl: "600s" })],
  "a renamed rule": (p) => set(p.rules[0], { id: "big" }),
  "a renamed class": (p) => [set(p.classes, { write: p.classes.mutation }), set(refund(p), { class: "write" })],
  "a split grant": (p) => p.grants.push({ ...p.grants[1], to: { roles: [p.grants[1].to.roles.pop()] } }),
  "a grant within another": (p) => p.grants.push({ to: { roles: ["lead"], ids: ["x"] }, tools: ["get_order"] }),
  "a group spelt out": (p) => set(p.approval, { by: ["ana", "ben"] }),
  "a tool that nobody gets": (p) => set(p.tools, { ping: { class: "read" } }),
  "a grant removed": (p) => p.grants.pop(),
  "a lower maximum": (p) => set(amount(p), { maximum: 900 }),
  "whole numbers": (p) => set(amount(p), { type: "integer" }),
  "a shorter enum": (p) => refund(p).schema.properties.method.enum.pop(),
  "a required argument": (p) => refund(p).schema.required.push("method"),
  "an argument removed": (p) => delete refund(p).schema.properties.method,
  "a schema moved to $defs": (p) => [
    set(refund(p).schema, { $defs: { a: amount(p) } }),
    set(refund(p).schema.properties, { amount: { $ref: "#/$defs/a" } }),
  ],
  "a deeper root": (p) => set(paths(p), { under: ["/srv/docs/public"] }),
  "an exception": (p) => paths(p).except.push("drafts"),
  "one subdomain": (p) => set(p.tools.fetch_page.scope.url.url, { hosts: ["docs.example.com"] }),
  "a new scope": (p) => set(refund(p).scope, { method: { in: ["card"] } }),
  "a new pin": (p) => set(refund(p), { pins: { method: "caller.claims.method" } }),
  "a rule that denies": (p) => set(p.rules[1], { decision: "deny" }),
  "a new rule": (p) => p.rules.push({ id: "x", tools: ["refund_order"], when: "true", decision: "deny" }),
  "a lower limit and a longer window": (p) => set(p.budgets[0], { window: "48h", limit: { cost: 100, calls: 3 } }),
  "a higher cost": (p) => set(p.tools.read_file, { cost: 3 }),
  "a label that only tightens": (p) => set(p.tools.read_file, { labels: ["untrusted"] }),
  "a key removed": (p) => p.approvers.ana.keys.pop(),
  "a shorter ttl": (p) => set(p.approval, { ttl: "1m" }),
  "less of a result": (p) => set(p.tools.get_order, { returns: ["customer.email"] }),
};

test.each(Object.entries(WIDER))("wider: %s", async (_, [edit, key, hasExample = false]) => {
  const { wider, changes } = await diff(SUPPORT, edited(SUPPORT, edit));
  expect(wider).toBe(true);
  const found = changes.filter((change) => change.key === key);
  expect(found).not.toEqual([]);
  if (hasExample) expect(found.find(({ example }) => example)).toMatchObject({ effect: "wider" });
});

test.each(Object.entries(HARMLESS))("not wider: %s", async (_, edit) => {
  expect((await diff(SUPPORT, edited(SUPPORT, edit))).changes).toEqual([]);
});

test("says who gains what, and only those who do", async () => {
  const { changes } = await diff(
    SUPPORT,
    edited(SUPPORT, (p) => p.grants[1].to.roles.push("intern")),
  );
  expect(changes).toMatchObject([
    {
      message: "Callers with role intern gain the tool.",
      tools: ["get_order", "read_file", "read_ticket"],
      example: {
        request: { caller: { roles: ["intern"] } },
        old: { code: "unknown_tool" },
        new: { decision: "allow" },
      },
    },
  ]);
});

test("an edited condition is possibly wider, even when it is narrower", async () => {
  const { changes } = await diff(
    SUPPORT,
    edited(SUPPORT, (p) => set(p.rules[0], { when: "args.amount > 100" })),
  );
  expect(changes).toMatchObject([{ effect: "possibly_wider", example: undefined }]);
});

test.each([
  ['use up "reads"', (p) => paths(p).under.pop(), "budgets"],
  [
    "read_ticket: Calls that are now refused no longer label",
    (p) => set(p.tools.read_ticket, { identity: true }),
    "labels",
  ],
  ["A rejection now lasts 5m", (p) => set(p.approval, { ttl: "5m" }), "approval"],
])("a side effect of tightening is a note, and a failure if strict: %s", async (words, edit, key) => {
  const narrower = edited(SUPPORT, edit);
  const { wider, notes } = await diff(SUPPORT, narrower);
  expect([wider, notes]).toEqual([false, expect.arrayContaining([expect.stringContaining(words)])]);
  expect((await diff(SUPPORT, narrower, { strict: true })).changes).toContainEqual(expect.objectContaining({ key }));
});

test("a new digest is only ever a note", async () => {
  const reworded = edited(SUPPORT, (p) => set(refund(p), { description: "Refund" }));
  expect(await diff(SUPPORT, reworded, { strict: true })).toMatchObject({
    wider: false,
    notes: [expect.stringContaining("voids")],
  });
  expect((await diff(SUPPORT, SUPPORT)).notes).toEqual([]);
});

test("the search for examples ends, under a recursive schema and under very many rules", async () => {
  const numbers = (count) => [...Array(count).keys()];
  const node = {
    type: "object",
    properties: Object.fromEntries(numbers(60).map((n) => [`p${n}`, { $ref: "#/$defs/node" }])),
  };
  const policy = (rules, from) =>
    edited(SUPPORT, (p) => {
      set(p.tools.read_ticket, { schema: { properties: { tree: node }, $defs: { node } } });
      p.rules = numbers(rules).map((n) => ({
        id: `r${n}`,
        tools: ["read_ticket"],
        when: `run.calls == ${from + n}`,
        decision: "deny",
      }));
    });
  for (const rules of [1, 2000])
    expect((await diff(policy(rules, 1), policy(rules, 5000))).changes).toHaveLength(rules);
});

describe("what a condition can see", () => {
  const withRule = (when) => edited(SUPPORT, (p) => set(p.rules[1], { when }));
  test.each(["!('untrusted' in run.labels)", "size(run.labels) == 0", "'untrusted' in run.labels || args.url > 1"])(
    "an added label, under %s",
    async (when) => {
      const before = withRule(when);
      expect((await diff(before, edited(before, HARMLESS["a label that only tightens"]))).wider).toBe(true);
    },
  );
  test("a renamed class", async () => {
    const before = edited(SUPPORT, (p) => set(p.rules[0], { when: "tool.class == 'mutation'" }));
    expect((await diff(before, edited(before, HARMLESS["a renamed class"]))).wider).toBe(true);
  });
  test("a higher cost", async () => {
    const before = withRule("run.cost < 3");
    expect((await diff(before, edited(before, HARMLESS["a higher cost"]))).wider).toBe(true);
  });
});

describe("scopes", () => {
  const scoped = (scope) => ({
    version: 1,
    classes: { read: { decision: "allow" } },
    tools: { t: { class: "read", schema: true, scope: { a: scope } } },
    grants: [{ to: "anyone", tools: ["t"] }],
  });
  const shell = { allow: ["git status", "ls"], ask: ["git push"], deny: ["rm"], paths: { under: ["/srv"] } };
  const claimed = { in: "caller.claims.x" };
  const under = (root) => ({ path: { under: [root] } });
  const asking = (...anyOf) => ({ anyOf, else: "needs_approval" });
  test.each([
    [{ shell }, { shell: { ...shell, allow: ["ls"], ask: [], deny: ["rm", "git  push"] } }, false],
    [{ shell }, { shell: { ...shell, allow: ["git"] } }, true],
    [{ shell: { allow: ["find"] } }, { shell: { allow: ["find -delete"] } }, true],
    [{ shell }, { shell: { ...shell, ask: ["git push", "rm"], deny: [] } }, true],
    [{ shell }, { shell: { ...shell, paths: undefined } }, true],
    [{ anyOf: [{ in: [1] }, { in: [2] }] }, { anyOf: [{ in: [2] }, { in: [1] }] }, false],
    [{ anyOf: [{ in: [1] }, { in: [2] }] }, { in: [2] }, false],
    [{ in: [1, 2] }, { anyOf: [{ in: [1] }, { in: [3] }] }, true],
    [{ anyOf: [claimed, { in: [2] }] }, { in: [2] }, false],
    [asking(claimed, { in: [2] }), asking({ in: [2] }), true],
    [asking(claimed, { in: [2] }), asking({ in: [2] }, claimed), false],
    [asking(under("/a"), under("/b")), asking(under("/b/c")), false],
    [asking(under("/a"), { in: [2] }), asking({ in: [2] }), true],
    [{ anyOf: [{ shell }, { in: [2] }] }, { anyOf: [{ shell }] }, true],
    [{ shell }, { shell: { ...shell, ask: ["git push", "curl"] } }, true],
    [{ shell }, { shell: { ...shell, ask: ["git push", "git status -s"] } }, false],
    [{ shell }, { shell: { ...shell, allow: ["ls"], ask: ["git push", "git status"] } }, false],
    [{ shell: { allow: ["find"] } }, { shell: { allow: ["find"], ask: ["find -delete"] } }, true],
    [asking({ shell }), asking({ shell: { ...shell, ask: ["git push", "curl"] } }), false],
    [asking({ shell }), asking({ shell: { ...shell, paths: { under: ["/srv/a"] } } }), false],
    [{ in: [1] }, { in: ["1"] }, true],
    [{ links: { from: ["user"] } }, { links: { from: ["user", "template"] } }, true],
    [{ email: { domains: ["*.a.com"] } }, { email: { domains: ["evil-a.com"] } }, true],
    [{ path: { under: ["/a"], except: ["b/c"] } }, { path: { under: ["/a/b"], except: ["b/c"] } }, true],
    [{ path: { under: ["/a"] } }, { path: { under: ["/a"], resolve: false } }, true],
  ])("%j to %j", async (before, after, wider) => {
    expect((await diff(scoped(before), scoped(after))).wider).toBe(wider);
  });

  test.each([
    [{ shell }, { shell: { ...shell, ask: ["git push", "ls"] } }],
    [asking({ shell }), asking({ shell: { ...shell, paths: { under: ["/srv/a"] } } })],
  ])("a strict comparison fails %j to %j, under which a denied line may ask", async (before, after) => {
    expect((await diff(scoped(before), scoped(after), { strict: true })).wider).toBe(true);
  });

  test("dropping a root that is a link drops the name by which files were excepted", async () => {
    const [folder, links] = [scratchFolder(), scratchFolder()];
    symlinkSync(folder, join(links, "current"));
    const roots = (...under) => scoped({ path: { under, except: ["**/current/keys"] } });
    expect((await diff(roots(folder, join(links, "current")), roots(folder))).wider).toBe(true);
  });

  test("a relative root moves with its file", async () => {
    const policy = scoped({ path: { under: ["data"] } });
    expect((await diffPolicies(load(policy, "/a/policy.json"), load(policy, "/b/policy.json"))).wider).toBe(true);
    expect((await diffPolicies(load(policy, "/a/old.json"), load(policy, "/a/new.json"))).wider).toBe(false);
  });

  test("a deeper root that is a link out of the old one is wider", async () => {
    const [root, elsewhere] = [scratchFolder(), scratchFolder()];
    mkdirSync(join(root, "inside"));
    symlinkSync(elsewhere, join(root, "link"));
    const to = async (name) =>
      (await diff(scoped({ path: { under: [root] } }), scoped({ path: { under: [join(root, name)] } }))).wider;
    expect([await to("inside"), await to("link")]).toEqual([false, true]);
  });
});
