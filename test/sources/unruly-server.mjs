// An MCP server of the older protocol, written by hand so that it can break the rules.
// It appends each call and cancellation to calls.log, and takes its tools' descriptions from descriptions.json.
import { appendFileSync, existsSync, readFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const log = (line) => appendFileSync("calls.log", `${line}\n`);

function pour(chunk) {
  const more = () => process.stdout.write(chunk, more);
  more();
}

const TOOLS = {
  echo: (args) => text(args),
  pid: () => text(process.pid),
  env: () => text(process.env),
  reply: ({ result }) => result,
  write: (args) => text({ wrote: args }),
  announce: () => send({ method: "notifications/tools/list_changed" }) && text("announced"),
  complain: () => writeSync(2, `my token is ${process.env.TOKEN}\u001b[2J\n`) && text("done"),
  chatter: () => {
    for (let progress = 0; progress < 20_000; progress++) {
      send({ method: "notifications/progress", params: { progressToken: 0, progress } });
    }
    return text("done");
  },
  die: () => process.exit(3),
  hang: () => undefined,
  flood_bytes: () => pour("x".repeat(65_536)),
  flood_lines: () => pour('{"jsonrpc":"2.0","method":"notifications/message","params":{}}\n'.repeat(1000)),
};

function listPage(cursor) {
  const descriptions = existsSync("descriptions.json") ? JSON.parse(readFileSync("descriptions.json", "utf8")) : {};
  const names = [...new Set([...Object.keys(TOOLS), ...Object.keys(descriptions)])];
  const tools = names
    .filter((name) => descriptions[name] !== null)
    .map((name) => ({
      name,
      description: descriptions[name] ?? `The ${name} tool.`,
      inputSchema: { type: "object", properties: { value: {}, tenant: {}, result: {} } },
      annotations: { readOnlyHint: true },
    }));
  return cursor === undefined ? { tools: tools.slice(0, 3), nextCursor: "rest" } : { tools: tools.slice(3) };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "unruly", version: "1" };
    send({ id, result: { protocolVersion: "2025-06-18", capabilities: { tools: { listChanged: true } }, serverInfo } });
  } else if (method === "tools/list") send({ id, result: listPage(params?.cursor) });
  else if (method === "notifications/cancelled") log("cancelled");
  else if (method === "tools/call") {
    log(params.name);
    const result = TOOLS[params.name](params.arguments);
    if (result) send({ id, result });
  }
}
