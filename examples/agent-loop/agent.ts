// An agent loop that asks Remit before every tool call. The model is scripted, so it runs offline.
//   node examples/agent-loop/agent.ts [COMMAND…]     (Node 22.18 or later; COMMAND defaults to `remit`)
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

interface Reply {
  decision?: "allow" | "needs_approval" | "deny";
  reason?: string;
  arguments?: Record<string, unknown>;
  execution?: string;
  result?: unknown;
  tools?: { name: string }[];
}

const handlers: Record<string, (args: Record<string, unknown>) => unknown> = {
  read_status: ({ service }) => ({ service, healthy: false }),
  restart_service: ({ service }) => ({ service, restarted: true }),
};

/** What a model would send, in Anthropic's shape. */
const modelCalls = [
  { type: "tool_use", id: "c1", name: "read_status", input: { service: "api" } },
  { type: "tool_use", id: "c2", name: "restart_service", input: { service: "api" } },
  { type: "tool_use", id: "c3", name: "shell", input: { command: "id" } },
];

const [command = "remit", ...words] = process.argv.slice(2);
const gate = spawn(command, [...words, "decide", "--caller", '{"id":"agent-7"}'], {
  stdio: ["pipe", "pipe", "inherit"],
});
const replies = createInterface({ input: gate.stdout })[Symbol.asyncIterator]();

async function ask(request: object): Promise<Reply> {
  gate.stdin.write(`${JSON.stringify({ ...request, run: "demo" })}\n`);
  const line = await replies.next();
  if (line.done) throw new Error("The gate has stopped, so nothing may run.");
  return JSON.parse(line.value);
}

const { tools = [] } = await ask({ op: "tools", format: "anthropic" });
console.log(`tools: ${tools.map(({ name }) => name).join(", ")}`);

for (const call of modelCalls) {
  const { decision, reason, arguments: judged = {}, execution } = await ask({ call });
  if (decision === "allow") {
    // The tool gets the judged arguments, and the model gets the result as the gate returns it.
    const { result } = await ask({ op: "result", execution, ok: true, result: handlers[call.name]?.(judged) });
    console.log(`${call.name}: ran: ${JSON.stringify(result)}`);
  } else {
    console.log(`${call.name}: ${decision}: ${reason}`);
  }
}
await ask({ op: "end" });
gate.stdin.end();
