import { policyFromText } from "../../src/policy/load.ts";

export const load = (document, file = "/work-policy/policy.json") => policyFromText(JSON.stringify(document), file);

export const key = (letter) => `ed25519:${letter.repeat(42)}A`;

/** A copy with one change. */
export function edited(document, edit) {
  const copy = structuredClone(document);
  edit(copy);
  return copy;
}

/** Uses most keys, and has no warning. */
export const SUPPORT = {
  version: 1,
  classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" }, payout: { decision: "never" } },
  approvers: {
    ana: { keys: [key("a")], groups: ["oncall"], tenants: ["acme"] },
    ben: { keys: [key("b")], groups: ["oncall"] },
    cho: { keys: [key("c")] },
  },
  approval: { by: ["oncall"], ttl: "10m", quorum: 2, excludeCaller: true },
  tools: {
    get_order: {
      class: "read",
      description: "Look up an order",
      identity: true,
      schema: { type: "object", properties: { order: { type: "string" }, tenant: {} }, required: ["order"] },
      pins: { tenant: "caller.tenant" },
      returns: ["status", "customer"],
      vouches: { customer: ["customer.email"] },
    },
    refund_order: {
      class: "mutation",
      description: "Refund an order",
      schema: {
        type: "object",
        properties: {
          order: { type: "string" },
          amount: { type: "number", minimum: 1, maximum: 1000 },
          method: { enum: ["card", "credit"] },
          card: { type: "string" },
        },
        required: ["order", "amount"],
      },
      scope: { order: { in: "caller.claims.orders" } },
      target: ["order"],
      secret: ["card"],
      cost: "args.amount",
      outcome: { tool: "get_order", arguments: { order: "args.order" }, expect: "result.status == 'refunded'" },
    },
    read_file: {
      class: "read",
      description: "Read a file of the handbook",
      schema: { type: "object", properties: { path: { type: "string" } } },
      scope: { path: { path: { under: ["/srv/docs", "/srv/wiki"], except: [".env", "**/*.pem"], resolve: false } } },
      cost: 2,
    },
    fetch_page: {
      class: "read",
      description: "Fetch a public page",
      schema: { type: "object", properties: { url: { type: "string" } } },
      scope: { url: { url: { hosts: ["*.example.com", "example.org"] } } },
    },
    read_ticket: { class: "read", description: "Read the customer's ticket", labels: ["untrusted"] },
    wire_money: { class: "payout" },
  },
  grants: [
    { to: "anyone", tools: ["fetch_page"] },
    { to: { roles: ["support", "lead"] }, tools: ["get_order", "read_file", "read_ticket"] },
    { to: { roles: ["lead"], surfaces: ["panel"] }, tools: ["refund_order"] },
  ],
  rules: [
    { id: "large", tools: ["refund_order"], when: "args.amount > 500", decision: "deny", reason: "Ask finance." },
    { id: "tainted", tools: ["fetch_page"], when: "'untrusted' in run.labels", decision: "needs_approval" },
  ],
  budgets: [
    { id: "daily", per: "tenant", window: "24h", tools: ["refund_order"], limit: { cost: 2000 } },
    { id: "reads", per: "run", classes: ["read"], limit: { calls: 20, cost: 10 } },
  ],
};
