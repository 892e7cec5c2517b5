// What the samples hold, and what a gate that opens them must then answer.
const takes = (properties) => ({ type: "object", properties });
const text = { type: "string" };

export const POLICY = `// A stored sample. Its key is published, so it must never approve anything real.
${JSON.stringify(
  {
    version: 1,
    classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
    approvers: { tester: { keys: [] } },
    approval: { by: ["tester"], ttl: "1h" },
    sources: { shop: { openapi: { spec: "openapi.json", url: "https://shop.example.com" } } },
    tools: {
      get_order: { class: "read", source: "shop" },
      browse: { class: "read", labels: ["untrusted"] },
      export: { class: "read" },
      find_contact: { class: "read", schema: takes({ query: text }), vouches: { contact: ["[*].email"] } },
      mail: { class: "read", schema: takes({ to: text }), scope: { to: { from: ["user", "contact"] } } },
      pay: { class: "read", schema: takes({ amount: { type: "number" } }), cost: "args.amount" },
      restart: { class: "mutation", schema: takes({ service: text, password: text }), secret: ["password"] },
    },
    grants: [{ to: "anyone", tools: ["get_order", "browse", "export", "find_contact", "mail", "pay", "restart"] }],
    rules: [{ id: "tainted", tools: ["export"], when: "'untrusted' in run.labels", decision: "deny" }],
    budgets: [
      { id: "daily", per: "tenant", window: "24h", tools: ["pay"], limit: { cost: 10 } },
      { id: "loop", per: "run", limit: { turns: 1 } },
      { id: "retries", per: "run", tools: ["get_order"], limit: { retries: 0 } },
    ],
  },
  null,
  2,
)}
`;

const parameters = [{ name: "id", in: "path", required: true, schema: text }];
export const OPENAPI = {
  openapi: "3.1.0",
  info: { title: "Shop", version: "1" },
  paths: { "/orders/{id}": { get: { operationId: "get_order", parameters, responses: {} } } },
};

const caller = { id: "ann", tenant: "acme", claims: { plan: "pro" } };
const line = (fields, run = "open") => ({ caller, run, ...fields });
const call = (tool, args = {}, run = "open") => line({ tool, arguments: args }, run);
const restart = (service) => ({ id: service, ...call("restart", { service, password: "not-stored" }) });
const found = (id, ...emails) => line({ op: "result", id, ok: true, result: emails.map((email) => ({ email })) });

export const BEFORE = [
  line({ op: "user", text: "Write to Ann Lee at typed@example.com." }),
  { id: "search", ...call("find_contact", { query: "billing" }) },
  found("search", "vouched@example.com"),
  { id: "unreported", ...call("find_contact", { query: "echo@example.com" }) },
  call("browse"),
  call("pay", { amount: 9.9 }),
  call("get_order", { id: 7 }),
  line({ op: "turn", cost: 0.25 }),
  ...["waiting", "signed", "rejected"].map(restart),
  call("export", {}, "ended"),
  line({ op: "end" }, "ended"),
];

export const ANSWERS = { signed: "approve", rejected: "reject" };

/** `waiting` is the pending action that nobody answered. */
export const after = (waiting) =>
  [
    [restart("waiting"), { code: "approval_required", approval: waiting }],
    [restart("signed"), { code: "approved", approvers: ["tester"], execution: "x6" }],
    [restart("signed"), { code: "approval_required" }],
    [restart("rejected"), { code: "approval_rejected" }],
    [call("pay", { amount: 0.11 }), { code: "budget_exceeded", rule: "daily" }],
    [call("pay", { amount: 0.1 }), { code: "allowed" }],
    [line({ op: "turn" }), { code: "budget_exceeded", rule: "loop" }],
    [call("get_order", { id: 7 }), { code: "budget_exceeded", rule: "retries" }],
    [call("get_order", { id: 8 }), { code: "invalid_arguments" }],
    [call("get_order", { id: "7" }), { code: "allowed" }],
    [call("export"), { code: "rule_denied", rule: "tainted" }],
    [call("export", {}, "ended"), { code: "run_closed" }],
    [call("export", {}, "new"), { code: "allowed" }],
    [found("unreported", "late@example.com", "echo@example.com"), { op: "result" }],
    ...["typed@example.com", "Ann Lee", "vouched@example.com", "late@example.com"].map((to) => [
      call("mail", { to }),
      { code: "allowed" },
    ]),
    [call("mail", { to: "echo@example.com" }), { code: "out_of_scope" }],
    [line({ op: "end" }), { totals: { calls: 12, turns: 1, cost: 10.25 } }],
  ].map(([send, expect]) => ({ send, expect }));
