// A model that makes a fixed list of tool calls, one a turn, in each of four APIs.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const named = (...events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const plain = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

function messages(call, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  return named(
    { type: "message_start", message: { id, type: "message", role: "assistant", model: "mock", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  );
}

function responses(call, id) {
  let item = { type: "message", role: "assistant", id, content: [{ type: "output_text", text: "Done." }] };
  if (typeof call?.input === "string") item = { type: "custom_tool_call", call_id: id, ...call };
  else if (call) item = { type: "function_call", call_id: id, name: call.name, arguments: JSON.stringify(call.input) };
  return named(
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  );
}

function chat(call, id) {
  const asFunction = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = call
    ? { tool_calls: [{ index: 0, id, type: "function", function: asFunction }] }
    : { content: "Done." };
  const chunk = (choice) => ({ id, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] });
  const last = chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" });
  return `${plain(chunk({ delta: { role: "assistant", ...delta } }), last)}data: [DONE]\n\n`;
}

function gemini(call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Done." };
  return plain({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] });
}

const APIS = { "/messages": messages, "/responses": responses, "/completions": chat, ":streamGenerateContent": gemini };

/** `turns` gets each request that offered tools. The last one holds the whole conversation. */
export function mockModel(calls, turns) {
  return createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    const api = Object.entries(APIS).find(([ending]) => path.endsWith(ending))?.[1];
    const body = await text(request);
    if (api === undefined || request.method !== "POST") return response.writeHead(404).end();
    const turn = JSON.parse(body);
    const call = turn.tools?.length > 0 ? calls[turns.push(turn) - 1] : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(api(call, `call_${turns.length}`));
  });
}
