// Each feature as a policy and a supply of fresh requests, at any size. The one tool is `echo(message)`.
import { SCRATCH } from "./measure.mjs";

const list = (size, make) => Array.from({ length: size }, (_, index) => make(index));
const caller = (index, more) => ({ id: `user-${index % 200}`, tenant: `tenant-${index % 20}`, ...more });
const call = (index, message, more) => ({
  id: index,
  tool: "echo",
  arguments: { message },
  caller: caller(index),
  cwd: SCRATCH,
  ...more,
});
const inRun = (index) => ({ caller: { id: "user" }, run: `run-${index}` });
const scoped = (scope) => ({ tool: { scope: { message: scope } } });
const words = (size, index) => list(size, (word) => `word${(index + word * 7) % 5000}`).join(" ");

/** For each feature: what its size counts, and for a size, its part of the policy and the lines of one use. */
export const FEATURES = {
  "plain call": [
    "callers",
    (size) => ({ lines: (i) => [call(i, `m${i}`, { caller: { id: `u${i % (size * 100)}` } })] }),
  ],
  "large argument": ["100s of words", (size) => ({ lines: (i) => [call(i, words(size * 100, i))] })],
  grants: [
    "10s of grants",
    (size) => ({
      rest: { grants: list(size * 10, (n) => ({ to: { tenants: [`t${n}`] }, tools: ["echo"] })) },
      lines: (i) => [call(i, "m", { caller: { tenant: `t${i % (size * 10)}` } })],
    }),
  ],
  in: [
    "100s of values",
    (size) => ({ ...scoped({ in: list(size * 100, (n) => `v${n}`) }), lines: (i) => [call(i, `v${i % 100}`)] }),
  ],
  path: [
    "segments",
    (size) => ({
      ...scoped({ path: { under: [SCRATCH], except: ["**/.env", "**/.git/**"] } }),
      lines: (i) => [call(i, `${SCRATCH}/${list(size, (n) => `d${n}`).join("/")}/f${i}.txt`)],
    }),
  ],
  url: [
    "hosts",
    (size) => ({
      ...scoped({ url: { hosts: list(size, (n) => `*.h${n}.example.com`) } }),
      lines: (i) => [call(i, `https://a.h${i % size}.example.com/p/${i}`)],
    }),
  ],
  email: [
    "domains",
    (size) => ({
      ...scoped({ email: { domains: list(size, (n) => `d${n}.example.com`) } }),
      lines: (i) => [call(i, `user${i}@d${i % size}.example.com`)],
    }),
  ],
  anyOf: [
    "choices",
    (size) => ({
      ...scoped({ anyOf: list(size, (n) => ({ in: [`v${n}`] })) }),
      lines: (i) => [call(i, `v${i % size}`)],
    }),
  ],
  shell: [
    "commands",
    (size) => ({
      ...scoped({ shell: { allow: ["grep", "wc"], paths: { under: [SCRATCH], except: ["**/.env"] } } }),
      lines: (i) => [call(i, list(size, (n) => `grep -c x${i} ${SCRATCH}/f${n}.ts`).join(" && "))],
    }),
  ],
  rules: [
    "rules",
    (size) => ({
      rest: {
        rules: list(size, (n) => ({
          id: `r${n}`,
          when: `size(args.message) > ${900 + n} || args.message.matches('^drop${n}')`,
          decision: "deny",
        })),
      },
      lines: (i) => [call(i, `m${i}`)],
    }),
  ],
  approvals: [
    "10s of words",
    (size) => ({
      tool: { class: "mutation" },
      decision: "needs_approval",
      lines: (i) => [call(i, `${i} ${words(size * 10, i)}`)],
    }),
  ],
  budgets: [
    "budgets",
    (size) => ({
      tool: { cost: 0.01 },
      rest: { budgets: list(size, (n) => ({ id: `b${n}`, per: "tenant", window: "1h", limit: { cost: 1e9 } })) },
      lines: (i) => [call(i, `m${i}`)],
    }),
  ],
  "user, from, end": [
    "10s of words",
    (size) => ({
      ...scoped({ from: ["user"] }),
      lines: (i) => [
        { op: "user", text: `${words(size * 10, i)} to${i}`, ...inRun(i) },
        call(i, `to${i}`, inRun(i)),
        { op: "end", ...inRun(i) },
      ],
    }),
  ],
  links: [
    "links",
    (size) => ({
      ...scoped({ links: { url: { hosts: ["example.com"] } } }),
      lines: (i) => [call(i, list(size, (n) => `See [page](https://example.com/${i}/${n}).`).join(" "))],
    }),
  ],
  "call and result": [
    "rows",
    (size) => ({
      tool: { returns: ["[*].name"] },
      lines: (i) => [
        call(i, "m"),
        {
          op: "result",
          id: i,
          ok: true,
          caller: caller(i),
          result: list(size, (n) => ({ name: `n${n}`, token: "t" })),
        },
      ],
    }),
  ],
  listing: [
    "5s of tools",
    (size) => {
      const others = list(size * 5, (n) => `tool_${n}`);
      return {
        others: Object.fromEntries(others.map((name) => [name, { class: "read", description: `Runs ${name}` }])),
        rest: { grants: [{ to: "anyone", tools: others }] },
        lines: (i) => [{ op: "tools", caller: caller(i) }],
      };
    },
  ],
};

export function featureAt(name, size, tool = { schema: { properties: { message: { type: "string" } } } }) {
  const feature = FEATURES[name][1](size);
  const policy = {
    version: 1,
    classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
    approvers: { operator: { keys: [] } },
    approval: { by: ["operator"] },
    tools: { echo: { class: "read", ...tool, ...feature.tool }, ...feature.others },
    grants: [{ to: "anyone", tools: ["echo"] }],
    ...feature.rest,
  };
  return { policy, lines: feature.lines, decision: feature.decision ?? "allow" };
}
