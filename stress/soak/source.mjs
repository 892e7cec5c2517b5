// The MCP server behind the gateway. It keeps nothing.
import { createInterface } from "node:readline";

const TOOLS = {
  crm_search: ({ value }) => [{ email: `${value}@example.com`, note: "x".repeat(2000) }],
  crm_mail: () => "sent",
  crm_status: () => ({ status: "closed" }),
  crm_close: () => "closed",
  crm_delete: () => "deleted",
};
const inputSchema = { type: "object", properties: { value: { type: "string" }, tenant: { type: "string" } } };

const ANSWERS = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "crm", version: "1" },
  }),
  "tools/list": () => ({ tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema })) }),
  "tools/call": ({ name, arguments: args }) => ({
    content: [{ type: "text", text: JSON.stringify(TOOLS[name](args)) }],
    isError: args.value === "fail",
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = method in ANSWERS ? { result: ANSWERS[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
