import fc from "fast-check";
import { expect, test } from "vitest";
import { hasQuorum } from "../../src/core/approval/approvers.ts";
import { Gate } from "../../src/gate/gate.ts";
import { argumentValidator } from "../../src/policy/schema/validator.ts";
import { diffPolicies } from "../../src/review/diff/diff.ts";
import { schemaFindings } from "../../src/review/diff/schema.ts";
import { MemoryStore } from "../../src/store/memory/store.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { load } from "./policies.ts";

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
const STRICTNESS = { allow: 0, needs_approval: 1, deny: 2 };
const TOOLS = ["a", "b"];
const one = fc.constantFrom;
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const some = (...items) => fc.shuffledSubarray(items, { minLength: 1 });
const record = (fields) => fc.record(fields, { noNullPrototype: true });

const approval = fc.oneof(
  record({ by: some("ana", "ben", "team"), quorum: maybe(one(1, 2)), excludeCaller: maybe(fc.boolean()) }),
  fc.constant({ by: "host" }),
);
const kinds = fc.oneof(
  record({ in: some("x", "y", "/r/s/f") }),
  record({ in: one("caller.roles", "caller.claims.list", "[tool.class]") }),
  record({
    path: record({
      under: some("/r", "/r/s", "/q"),
      except: maybe(some("s", "f", "s/f", "**/f")),
      resolve: fc.constant(false),
    }),
  }),
  record({ url: record({ hosts: some("h.com", "*.h.com", "w.h.com") }) }),
  record({ shell: record({ allow: some("x", "y"), ask: maybe(some("x", "y")), deny: maybe(some("y")) }) }),
);
const scope = fc
  .tuple(
    fc.oneof(kinds, kinds, record({ anyOf: fc.array(kinds, { minLength: 1, maxLength: 2 }) })),
    maybe(fc.boolean()),
    maybe(one("deny", "needs_approval")),
  )
  .map(([inner, optional, otherwise]) => ({ ...inner, optional, else: otherwise }));
const grant = maybe(
  record({
    to: fc.oneof(
      fc.constant("anyone"),
      record({ roles: some("x", "y"), tenants: maybe(some("x", "y")) }),
      record({ tenants: some("x", "y") }),
    ),
    tools: some(...TOOLS),
  }),
);
const coverage = one({}, { tools: ["a"] }, { tools: TOOLS }, { classes: ["read"] }, { classes: ["write"] });
const CONDITIONS = [
  "args.n > 1",
  "args.n>1",
  "has(args.n) && args.n > 2",
  "'l' in run.labels",
  "!('l' in run.labels)",
  "'l' in run.labels || args.n > 2",
  "tool.class == 'read'",
  "run.cost < 2",
];

/** A policy is a choice for each of these, and an edit is another choice for one or two. */
const GENES = {
  read: one("allow", "allow", "needs_approval"),
  write: one("allow", "needs_approval"),
  approval: maybe(approval),
  team: some("ana", "ben"),
  tenants: maybe(some("x", "y")),
  grant0: grant.filter(Boolean),
  grant1: grant,
  grant2: grant,
  ...Object.fromEntries(
    [0, 1].flatMap((at) =>
      Object.entries({
        class: one("read", "write"),
        maximum: maybe(one(1, 2, 3)),
        required: maybe(some("n", "s")),
        open: maybe(fc.boolean()),
        identity: maybe(fc.boolean()),
        pin: maybe(one("caller.tenant", "caller.id")),
        scope: maybe(scope),
        cost: maybe(one(1, 2, "has(args.n) ? args.n : 0")),
        labels: maybe(some("l")),
        own: maybe(approval),
        when: maybe(one(...CONDITIONS)),
        decision: one("deny", "needs_approval"),
        ruleCovers: coverage,
        ruleApproval: maybe(approval),
        limit: maybe(one({ calls: 1 }, { calls: 2 }, { cost: 2 }, { cost: 3, calls: 2 })),
        per: one("run", "caller", "all"),
        window: maybe(one("1m", "2m")),
        budgetCovers: coverage,
      }).map(([name, gene]) => [name + at, gene]),
    ),
  ),
};

function policyOf(genes) {
  const each = (make) => [0, 1].flatMap((at) => make((name) => genes[name + at], at) || []);
  const groups = (name) => (genes.team.includes(name) ? ["team"] : []);
  const tools = each((gene) => ({
    class: gene("class"),
    schema: {
      properties: { n: { maximum: gene("maximum") }, s: {}, t: {} },
      required: gene("required"),
      additionalProperties: gene("open"),
    },
    identity: gene("identity"),
    pins: gene("pin") && { t: gene("pin") },
    scope: gene("scope") && { s: gene("scope") },
    cost: gene("cost"),
    labels: gene("labels"),
    approval: gene("own"),
  }));
  return load({
    version: 1,
    classes: { read: { decision: genes.read }, write: { decision: genes.write } },
    approvers: {
      ana: { keys: [], groups: groups("ana"), tenants: genes.tenants },
      ben: { keys: [], groups: groups("ben") },
    },
    approval: genes.approval,
    tools: { a: tools[0], b: tools[1] },
    grants: [genes.grant0, genes.grant1, genes.grant2].filter(Boolean),
    rules: each((gene, at) => {
      const approval = gene("decision") === "deny" ? undefined : gene("ruleApproval");
      return (
        gene("when") && {
          id: `r${at}`,
          ...gene("ruleCovers"),
          when: gene("when"),
          decision: gene("decision"),
          approval,
        }
      );
    }),
    budgets: each(
      (gene, at) =>
        gene("limit") && {
          id: `b${at}`,
          ...gene("budgetCovers"),
          per: gene("per"),
          window: gene("window"),
          limit: gene("limit"),
        },
    ),
  });
}

const often = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 5 });
const call = record({
  tool: one(...TOOLS),
  arguments: record({
    n: often(one(0, 1, 2, 3, 4)),
    s: often(
      one(
        "x",
        "y",
        "read",
        "/r/f",
        "/r/g",
        "/r/s/f",
        "/r/s/g",
        "/q/g",
        "https://h.com",
        "https://w.h.com",
        "https://v.h.com",
      ),
    ),
  }).chain((args) => one(args, args, args, args, args, args, { ...args, t: "y" }, { ...args, extra: 1 })),
  caller: record({
    id: often(fc.constant("ana")),
    roles: often(some("x", "y")),
    tenant: often(one("x", "x", "y")),
    claims: maybe(fc.constant({ list: ["x"] })),
  }),
  run: one("1", "1", "2"),
  approval: fc.boolean(),
});
const CALLS = JSON.parse(JSON.stringify(fc.sample(call, { seed: 1, numRuns: 3000 })));

function gateFor({ policy }, clock) {
  return new Gate(policy, new MemoryStore({ clock: () => clock.now }));
}

/** The sets of people who could get a reply's call allowed. */
function coalitions({ decision, approval }, { policy }, { caller }) {
  return [[], ["ana"], ["ben"], ["ana", "ben"]].flatMap((names) =>
    [false, true].map((host) => {
      if (decision !== "needs_approval") return decision === "allow";
      const signers = names.map((name) => policy.approvers.get(name));
      return (approval.requires ?? [{ by: "host" }]).every((need) =>
        need.by === "host" ? host : hasQuorum(need, signers, caller),
      );
    }),
  );
}

/** The first call that the new policy treats more loosely, when both have run the calls that the new one allowed. */
async function loosened(before, after, from, count) {
  for (let start = from; start < from + count; start += 10) {
    const clock = { now: 0 };
    const [old, now] = [gateFor(before, clock), gateFor(after, clock)];
    for (const call of CALLS.slice(start, start + 10)) {
      clock.now += 20_000;
      const reply = await now.answer(requestFromValue(call));
      if (reply.decision === "deny") continue;
      // A new pin fills in an argument, so the old policy is asked about the call that would run.
      const same = { ...call, arguments: reply.arguments ?? reply.approval.arguments };
      const earlier =
        reply.decision === "allow"
          ? await old.answer(requestFromValue(same))
          : (await old.preview(requestFromValue(same))).reply;
      if (STRICTNESS[reply.decision] < STRICTNESS[earlier.decision]) return same;
      const could = coalitions(earlier, before, call);
      if (!call.approval && coalitions(reply, after, call).some((can, at) => can && !could[at])) return same;
    }
  }
  return undefined;
}

const edit = fc
  .uniqueArray(one(...Object.keys(GENES)), { minLength: 1, maxLength: 2 })
  .chain((names) => record(Object.fromEntries(names.map((name) => [name, GENES[name]]))));

test("whenever a verdict loosens, diff says so", async () => {
  const tally = { passed: 0, flagged: 0, seen: 0 };
  await fc.assert(
    fc.asyncProperty(record(GENES), edit, fc.nat(2700), async (genes, change, from) => {
      const [before, after] = [policyOf(genes), policyOf({ ...genes, ...change })];
      const { wider } = await diffPolicies(before, after, { examples: 0 });
      tally[wider ? "flagged" : "passed"]++;
      if (!wider) expect(await loosened(before, after, from, 300)).toBeUndefined();
      // The search must be able to find a loosening, or its silence above would mean nothing.
      else if (tally.seen < 20 && (await loosened(before, after, from, 300))) tally.seen++;
    }),
    { seed: 8, numRuns: 600 * SCALE, endOnFailure: true },
  );
  expect(Math.min(tally.passed, tally.flagged)).toBeGreaterThan(150);
  expect(tally.seen).toBe(20);
}, 600_000);

test("whenever an edited scope loosens a verdict, diff says so", async () => {
  const values = [...new Set(CALLS.map((each) => each.arguments.s))];
  const requests = values.flatMap((s) =>
    [{}, { claims: { list: ["x"] } }].map((caller) => ({ tool: "a", arguments: { s }, caller })),
  );
  const withScope = (s) =>
    load({
      version: 1,
      classes: { read: { decision: "allow" } },
      approval: { by: "host" },
      tools: { a: { class: "read", schema: true, scope: { s } } },
      grants: [{ to: "anyone", tools: ["a"] }],
    });
  const verdicts = async (loaded) => {
    const gate = gateFor(loaded, { now: 0 });
    const replies = requests.map((each) => gate.answer(requestFromValue(JSON.parse(JSON.stringify(each)))));
    return (await Promise.all(replies)).map(({ decision }) => STRICTNESS[decision]);
  };
  // Scopes made of the same few choices differ by little, which is where a proof can go wrong.
  const choices = fc.array(kinds, { minLength: 3, maxLength: 3 });
  const variant = fc.tuple(some(0, 1, 2), maybe(some("x", "y")));
  let passed = 0;
  await fc.assert(
    fc.asyncProperty(choices, variant, variant, one("deny", "needs_approval"), async (all, old, now, otherwise) => {
      const [before, after] = [old, now].map(([picks, ask]) => {
        const anyOf = picks.map((at) => (all[at].shell ? { shell: { ...all[at].shell, ask } } : all[at]));
        return withScope({ anyOf, else: otherwise });
      });
      if ((await diffPolicies(before, after, { examples: 0 })).wider) return;
      passed++;
      const earlier = await verdicts(before);
      expect((await verdicts(after)).findIndex((verdict, at) => verdict < earlier[at])).toBe(-1);
    }),
    { seed: 10, numRuns: 1000 * SCALE, endOnFailure: true },
  );
  expect(passed).toBeGreaterThan(200);
}, 600_000);

const fewer = (list) => (list?.length > 1 ? list.slice(1) : undefined);

/** Edits that tighten by the policy's own laws, or change nothing. Each gives undefined where it does not apply. */
const TIGHTENINGS = [
  (g) => g.grant1 && { grant0: g.grant1, grant1: g.grant0 },
  (g) => g.grant1 && { grant1: undefined },
  (g) => fewer(g.grant0.tools) && { grant0: { ...g.grant0, tools: fewer(g.grant0.tools) } },
  (g) =>
    fewer(g.grant0.to.roles) && { grant0: { ...g.grant0, to: { ...g.grant0.to, roles: fewer(g.grant0.to.roles) } } },
  (g) => g.write === "allow" && { write: "needs_approval" },
  (g) => g.maximum0 !== 1 && { maximum0: 1 },
  (g) => !g.required0 && { required0: ["n"] },
  (g) => g.open0 && { open0: undefined },
  (g) => !g.identity0 && { identity0: true },
  (g) => !g.pin0 && { pin0: "caller.id" },
  (g) => !g.scope0 && { scope0: { in: ["x"] } },
  (g) => g.scope0?.else === "needs_approval" && { scope0: { ...g.scope0, else: "deny" } },
  (g) => g.scope0?.optional && { scope0: { ...g.scope0, optional: false } },
  (g) => !g.when0 && { when0: "args.n > 1", decision0: "deny" },
  (g) => g.when0 && { decision0: "deny" },
  (g) => g.when0 && { ruleCovers0: {} },
  (g) => g.when0 === "args.n > 1" && { when0: "args.n>1" },
  (g) => !g.limit0 && { limit0: { calls: 1 } },
  (g) => g.limit0 && { limit0: { ...g.limit0, calls: 1 } },
  (g) => g.limit0 && g.window0 && { window0: "2m" },
  (g) => fewer(g.team) && { team: fewer(g.team) },
  (g) => !g.tenants && { tenants: ["x"] },
];

test("no plain tightening is flagged", async () => {
  const flagged: string[] = [];
  let count = 0;
  for (const genes of fc.sample(record(GENES), { seed: 9, numRuns: 150 })) {
    const before = policyOf(genes);
    for (const change of TIGHTENINGS.map((tighten) => tighten(genes)).filter(Boolean)) {
      count++;
      const { changes } = await diffPolicies(before, policyOf({ ...genes, ...change }), { examples: 0 });
      if (changes.length > 0) flagged.push(changes.map(({ key }) => key).join());
    }
  }
  console.info(`${flagged.length} of ${count} harmless edits were flagged.`);
  expect(flagged).toEqual([]);
  expect(count).toBeGreaterThan(1000);
});

const { schema } = fc.letrec((tie) => {
  const inner = fc.oneof(
    { maxDepth: 2 },
    one(true, false, { type: "number" }, { maximum: 1 }, { $ref: "#/$defs/d" }),
    tie("schema"),
  );
  const list = fc.array(inner, { minLength: 1, maxLength: 2 });
  const keyword = fc.oneof(
    ...Object.entries({
      type: one("number", "integer", "string", "object", "array", ["string", "null"]),
      enum: some(0, 1, 1.5, "a", null),
      const: one(1, "a"),
      maximum: one(0, 1, 2),
      exclusiveMaximum: one(1, 2),
      minimum: one(0, 1),
      maxLength: one(0, 1),
      minItems: one(1, 2),
      required: some("p", "q"),
      properties: fc.dictionary(one("p", "q"), inner, { noNullPrototype: true }),
      patternProperties: record({ "^p": inner }),
      additionalProperties: inner,
      unevaluatedProperties: one(false),
      items: inner,
      prefixItems: list,
      anyOf: list,
      allOf: list,
      oneOf: list,
      not: inner,
      if: inner,
      else: inner,
    }).map(([name, value]) => value.map((each) => [name, each])),
  );
  return { schema: fc.array(keyword, { maxLength: 3 }).map(Object.fromEntries) };
});
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    one(-1, 0, 1, 1.5, 2, 3, "", "a", "ab", null),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(one("p", "q", "r"), tie("value"), { noNullPrototype: true }),
  ),
}));
const VALUES = fc.sample(value, { seed: 2, numRuns: 150 });

test("a schema that is proved narrower admits nothing new", () => {
  const definition = one(
    { type: "number" },
    { maximum: 1 },
    { properties: { p: { $ref: "#/$defs/d" }, q: { maximum: 1 } } },
  );
  let proved = 0;
  fc.assert(
    fc.property(
      schema,
      schema,
      definition,
      definition,
      fc.nat(3),
      fc.boolean(),
      (base, change, d1, d2, drop, isTop) => {
        const rooted = (inner, d) => ({ ...(isTop ? inner : { properties: { p: inner } }), $defs: { d } });
        const edited = { ...Object.fromEntries(Object.entries(base).toSpliced(drop, 1)), ...change };
        const [before, after] = JSON.parse(JSON.stringify([rooted(base, d1), rooted(edited, drop % 2 ? d1 : d2)]));
        if (schemaFindings(before, after).length > 0) return;
        proved++;
        const [old, now] = [argumentValidator(before), argumentValidator(after)];
        const objects = VALUES.map((each) => (isTop && each?.constructor === Object ? each : { p: each }));
        expect(objects.find((args) => !now(args) && old(args))).toBeUndefined();
      },
    ),
    { seed: 3, numRuns: 600 * SCALE, endOnFailure: true },
  );
  expect(proved).toBeGreaterThan(100);
}, 600_000);
