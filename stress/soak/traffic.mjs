// The soak's policy, and conversations whose every reply is known beforehand.
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { join } from "node:path";

const { privateKey, publicKey } = generateKeyPairSync("ed25519");
const key = `ed25519:${publicKey.export({ format: "jwk" }).x}`;
const takes = (properties) => ({ type: "object", properties });
const text = { type: "string" };

const tools = {
  read_file: { class: "read", schema: takes({ path: text }), scope: { path: { path: { under: ["work"] } } } },
  run: {
    class: "read",
    schema: takes({ command: text }),
    scope: { command: { shell: { allow: ["ls", "cat", "grep"], paths: { under: ["work"] } } } },
  },
  fetch: {
    class: "read",
    schema: takes({ url: text }),
    scope: { url: { url: { hosts: ["*.example.com"] } } },
    labels: ["untrusted"],
  },
  find_contact: {
    class: "read",
    schema: takes({ query: text }),
    vouches: { contact: ["[*].email"] },
    returns: ["[*].email"],
  },
  send_mail: {
    class: "read",
    schema: takes({ to: text, body: text }),
    scope: { to: { from: ["user", "contact"] }, body: { links: { from: ["user"] }, else: "needs_approval" } },
  },
  get_order: { class: "read", schema: takes({ order: text }) },
  refund: {
    class: "mutation",
    schema: takes({ tenant: text, order: text, amount: { type: "number" } }),
    pins: { tenant: "caller.tenant" },
    cost: "args.amount",
    outcome: { tool: "get_order", arguments: { order: "args.order" }, expect: "result.status == 'refunded'" },
  },
};

const crm = (name, rest) => ({ class: name, source: "crm", pins: { tenant: "caller.tenant" }, ...rest });
const sourced = {
  crm_search: crm("read", { vouches: { contact: ["[*].email"] }, returns: ["[*].email"] }),
  crm_mail: crm("read", { scope: { value: { from: ["contact"] } } }),
  crm_status: crm("read"),
  crm_close: crm("mutation", {
    approval: { by: "host" },
    outcome: { tool: "crm_status", arguments: { value: "args.value" }, expect: "result.status == 'closed'" },
  }),
  crm_delete: crm("mutation"),
};

export const policy = {
  version: 1,
  classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
  approvers: { operator: { keys: [key] } },
  approval: { by: ["operator"], ttl: "1m" },
  sources: { crm: { mcp: { command: process.execPath, args: [join(import.meta.dirname, "source.mjs")] } } },
  tools: { ...tools, ...sourced },
  grants: [{ to: { roles: ["agent"] }, tools: Object.keys(tools), sources: ["crm"] }],
  rules: [{ id: "tainted", tools: ["refund"], when: "'untrusted' in run.labels", decision: "deny" }],
  budgets: [
    { id: "spend", per: "tenant", window: "1m", tools: ["refund"], limit: { cost: 1e6 } },
    { id: "rate", per: "caller", window: "30s", limit: { calls: 1e6 } },
    { id: "loop", per: "run", tools: Object.keys(tools), limit: { calls: 100, retries: 3 } },
    { id: "turns", per: "run", limit: { turns: 10 } },
    { id: "one-fetch", per: "run", tools: ["fetch"], limit: { calls: 1 } },
  ],
};

const BAD_LINES = [
  '{"tool":',
  '{"tool":"run","tool":"run"}',
  '{"id":1e999}',
  `{"id":${"[".repeat(70)}`,
  '{"op":"dance"}',
];

export const callerOf = (n) => ({ id: `agent-${n % 20}`, tenant: `tenant-${n % 4}`, roles: ["agent"] });

/** Yields each line with the `code` that it must get, and takes its reply. */
export function* wireConversation(n, cwd) {
  const caller = callerOf(n);
  const line = (fields) => ({ caller, run: `run-${n}`, ...fields });
  const call = (tool, args, rest) => line({ tool, arguments: args, cwd, ...rest });
  const result = ({ execution }, value) => line({ op: "result", execution, ok: true, result: value });
  const [link, to, order] = [`www.example.com/plan/${n}`, `person-${n}@example.com`, `order-${n}`];

  yield [line({ op: "user", text: `Refund ${order} and send ${link} to customer ${n}.` })];
  yield [line({ op: "tools", format: n % 2 ? "openai" : "mcp" })];
  yield [line({ op: "turn", cost: 0.01 }), "allowed"];
  yield [call("read_file", { path: `notes/${n}.txt` }), "allowed"];
  yield [call("read_file", { path: `../${n}.txt` }), "out_of_scope"];
  yield [call("run", { command: `cat ${n}.log | grep order-${n}` }), "allowed"];
  yield [call(`tool_${n}`, {}), "unknown_tool"];
  yield [call("get_order", { order: n }), "invalid_arguments"];
  yield [BAD_LINES[n % BAD_LINES.length], "invalid_request"];

  const search = yield [call("find_contact", { query: `customer ${n}` }), "allowed"];
  yield [result(search, [{ email: to, note: "x".repeat(n % 2000) }])];
  yield [call("send_mail", { to, body: `See ${link}.` }), "allowed"];
  yield [call("send_mail", { to: `stranger-${n}@example.net`, body: "Hello" }), "out_of_scope"];
  // Nobody answers this one, so it has to expire.
  yield [call("send_mail", { to, body: `See ${link}?leak` }), "approval_required"];

  const refund = (rest) => call("refund", { order, amount: 0.1 * (n % 50) }, rest);
  const approval = approve((yield [refund(), "approval_required"]).approval);
  const refunded = yield [refund({ approval }), "approved"];
  yield [refund({ approval }), "approval_invalid"];
  yield [result(refunded, {})];
  yield [result(yield [call("get_order", { order }), "allowed"], { status: "refunded" })];

  yield [call("fetch", { url: `https://host-${n}.example.com/` }), "allowed"];
  yield [call("fetch", { url: "https://www.example.com/" }), "budget_exceeded"];
  yield [refund(), "rule_denied"];
  yield [line({ op: "end" })];
  yield [call("get_order", { order }), "run_closed"];
}

/** The same, for an MCP client. */
export function* mcpConversation(n) {
  const call = (name, value) => ({ name, arguments: { value } });
  // A run remembers up to 50,000 origins, which is more than a soak would reach.
  const person = `person-${n % 200}`;

  yield ["list"];
  yield [call("crm_search", person), "allowed"];
  yield [call("crm_mail", `${person}@example.com`), "allowed"];
  yield [call("crm_mail", `stranger-${n}@example.net`), "out_of_scope"];
  yield [call("crm_status", n), "invalid_arguments"];
  yield [call("crm_status", "fail"), "allowed"];
  yield [call(`tool_${n}`, ""), "unknown_tool"];
  yield [call("crm_close", `ticket-${n}`), "approved"];
  yield [call("crm_delete", `ticket-${n}`), "approval_required"];
}

/** Signs as docs/approvals.md tells an outside program to. */
function approve({ route, requires, signed, ...statement }) {
  const digest = createHash("sha256").update(canonical(statement)).digest("hex");
  const message = `remit-approval-v1\n${canonical({ digest, verdict: "approve" })}`;
  const signature = sign(null, Buffer.from(message), privateKey).toString("base64url");
  const token = JSON.stringify({ id: statement.id, verdict: "approve", key, signature });
  return `remit1.${Buffer.from(token).toString("base64url")}`;
}

const canonical = (value) =>
  JSON.stringify(value, (_, each) =>
    each?.constructor === Object ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  );
