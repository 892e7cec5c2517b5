import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkPolicy } from "../../src/review/check/check.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { edited, load, SUPPORT } from "./policies.ts";

const set = Object.assign;
const found = (edit) => checkPolicy(load(edited(SUPPORT, edit))).warnings.map(({ warning, at }) => `${warning} ${at}`);
const argument =
  (name, schema = {}) =>
  (p) =>
    set(p.tools.get_order.schema.properties, { [name]: schema });
const rule = (when) => (p) => set(p.rules[0], { when });

function leaky(p, to = { roles: ["support"] }) {
  p.classes.routine = { decision: "allow" };
  p.tools.get_order.labels = ["private"];
  p.tools.send_mail = { class: "routine", schema: { properties: { to: {}, body: {} } } };
  p.grants.push({ to, tools: ["send_mail"] });
}

test.each([
  ["open-mutation refund_order", (p) => set(p.grants[2], { to: "anyone" })],
  ["unpinned-tenant get_order.tenant", (p) => delete p.tools.get_order.pins],
  ["unpinned-tenant get_order.orgId", argument("orgId", { type: "integer" })],
  ["unpinned-tenant get_order.filter.tenant_id", argument("filter", { type: "object", properties: { tenant_id: {} } })],
  ["unscoped-path read_file.path", (p) => delete p.tools.read_file.scope],
  ["unscoped-path get_order.outputFiles", argument("outputFiles", { type: "array", items: { type: "string" } })],
  ["unscoped-url fetch_page.url", (p) => delete p.tools.fetch_page.scope],
  ["unscoped-url get_order.source", argument("source", { type: "string", format: "uri" })],
  ["unscoped-command get_order.command", argument("command")],
  ["ungranted-tool read_file", (p) => p.grants[1].tools.splice(1, 1)],
  ["dead-rule large", rule("false")],
  ["dead-rule large", rule("1 > 2 && args.amount > 5")],
  ["dead-rule large", rule("args.amount > 500 && 100 > args.amount")],
  ["dead-rule large", rule("args.amount > 1000")],
  ["dead-rule large", rule("args.method == 'cash' || tool.name == 'refund'")],
  ["dead-rule tainted", (p) => set(p.tools.read_ticket, { labels: ["untrustd"] })],
  ["dead-rule large", (p) => set(p.rules[0], { tools: ["wire_money"], when: "true" })],
  ["idle-budget daily", (p) => delete p.tools.refund_order.cost],
  ["approver-without-key ana", (p) => p.approvers.ana.keys.pop()],
  ["unmeetable-quorum approval", (p) => set(p.approval, { quorum: 3 })],
  ["unmeetable-quorum approval", (p) => set(p.approvers.ben, { tenants: ["globex"] })],
  ["no-approver refund_order", (p) => [delete p.approval, p.rules.pop()]],
  ["exfiltration send_mail", (p) => leaky(p)],
  ["unused-accept nothing", (p) => set(p, { accept: [{ warning: "dead-rule", at: "nothing", reason: "x" }] })],
])("warns: %s", (warning, edit) => {
  expect(found(edit)).toEqual([warning]);
});

test.each([
  ["as it is", () => {}],
  ["a name that only holds a telling word", argument("profile")],
  ["a flag", argument("include_files", { type: "boolean" })],
  ["a listed path", argument("path", { enum: ["a"] })],
  ["a rule at the bound", rule("args.amount >= 1000")],
  ["a narrow rule", rule("args.amount > 5 && args.amount < 5.5 && args.order != 'a'")],
  ["a rule with one live side", rule("false || args.method == 'card'")],
  ["sending by another caller", (p) => leaky(p, { roles: ["marketing"] })],
  ["sending to known addresses", (p) => [leaky(p), set(p.tools.send_mail, { scope: { to: { from: ["user"] } } })]],
  ["sending that asks once tainted", (p) => [leaky(p), p.rules[1].tools.push("send_mail")]],
  [
    "an accepted class",
    (p) => [leaky(p), set(p, { accept: [{ warning: "exfiltration", at: "class:routine", reason: "x" }] })],
  ],
])("is quiet about %s", (_, edit) => {
  expect(found(edit)).toEqual([]);
});

test("gives a place, a fix and an entry that accepts the warning", () => {
  const policy = edited(SUPPORT, (p) => delete p.tools.read_file.scope);
  const cwd = scratchFolder({ "policy.json": policy });
  const text = remit(["check"], { cwd });
  expect(text.status).toBe(1);
  expect(text.stdout).toMatch(
    /^policy\.json:\d+:\d+: warning: .*\[unscoped-path\]\n.*"path": \{\n.*\^+\n {2}help: Add "scope"/,
  );

  const [{ line, column, accept }] = JSON.parse(remit(["check", "--json"], { cwd }).stdout).warnings;
  const sarif = JSON.parse(remit(["check", "--sarif"], { cwd }).stdout);
  expect(sarif.runs[0].results).toMatchObject([
    {
      ruleId: "unscoped-path",
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: "policy.json" },
            region: { startLine: line, startColumn: column },
          },
        },
      ],
    },
  ]);
  const accepted = scratchFolder({ "policy.json": { ...policy, accept: [accept] } });
  expect(remit(["check"], { cwd: accepted })).toMatchObject({ status: 0, stdout: "No warnings, and 1 accepted.\n" });
});

describe("a root that does not exist", () => {
  const scoped = (scope, accept = []) =>
    edited({ ...SUPPORT, accept }, (p) => set(p.tools.read_file.scope, { path: scope }));
  const gone = { under: ["here", "gone"] };
  function reportOn(...parts) {
    const folder = scratchFolder({ "here/file": "" });
    for (const [link, to] of Object.entries({ linked: "here", dangling: "gone", loop: "loop" })) {
      symlinkSync(to, join(folder, link));
    }
    return checkPolicy(load(scoped(...parts), join(folder, "policy.json")));
  }

  test.each([
    ["in a path scope", { path: gone }, ["gone"]],
    ["in a shell scope", { shell: { allow: ["ls"], paths: gone } }, ["gone"]],
    ["once, however often it is named", { anyOf: [{ path: gone }, { path: gone }] }, ["gone"]],
    ["behind a link", { path: { under: ["linked", "dangling", "loop"] } }, ["dangling", "loop"]],
    ["unless it is on another machine", { path: { ...gone, resolve: false } }, []],
  ])("is noted %s", (_, scope, roots) => {
    const { warnings, notes } = reportOn(scope);
    expect([warnings, notes.map(({ at }) => at)]).toEqual([[], roots]);
  });

  test("may be accepted, also where it exists, but only if the policy names it", () => {
    const accept = ["gone", "here", "other"].map((at) => ({ warning: "missing-root", at, reason: "x" }));
    expect(reportOn({ path: gone }, accept)).toMatchObject({
      warnings: [{ warning: "unused-accept", at: "other" }],
      notes: [],
      accepted: [{ at: "gone" }],
    });
  });

  test("is in each report, and fails none", () => {
    const cwd = scratchFolder({ "policy.json": scoped({ path: gone }), "here/file": "" });
    const [text, json, sarif] = ["text", "json", "sarif"].map((format) =>
      remit(["check", "--format", format], { cwd }),
    );
    expect([text.status, json.status, sarif.status]).toEqual([0, 0, 0]);
    expect(text.stdout).toMatch(
      /^policy\.json:\d+:\d+: note: the root .*gone does not exist.*\[missing-root\]\n.*"gone"\n/,
    );
    expect(text.stdout).toMatch(/\nNo warnings\. 1 note about this machine\.\n$/);
    expect(JSON.parse(json.stdout)).toMatchObject({ warnings: [], notes: [{ accept: { at: "gone" } }] });
    expect(JSON.parse(sarif.stdout).runs[0].results).toMatchObject([{ ruleId: "missing-root", level: "note" }]);
  });
});
