import { version } from "../../../package.json";
import { TOOL_FORMATS } from "../../core/request.ts";
import { MAX_BATCH, NDJSON } from "./batch.ts";

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const text = { type: "string" };
const anyObject = { type: "object" };
const listOf = (items: object) => ({ type: "array", items });
const object = (properties: object, ...required: string[]) => ({ type: "object", properties, required });
const closed = (properties: object, ...required: string[]) => ({
  ...object(properties, ...required),
  additionalProperties: false,
});
const json = (schema: object) => ({ "application/json": { schema } });
const oneOrMany = (name: string) => ({
  ...json({ oneOf: [ref(name), { ...listOf(ref(name)), maxItems: MAX_BATCH }] }),
  [NDJSON]: { schema: { ...text, description: `One ${name} on each line.` } },
});

const envelope = { id: { type: ["string", "number", "null"] }, caller: ref("Caller"), run: text };
const op = (name: string, properties: object, ...required: string[]) =>
  closed({ ...envelope, op: { const: name }, ...properties }, "op", ...required);
const opReply = (name: string, properties: object) =>
  object({ id: envelope.id, op: { const: name }, ...properties }, "id", "op");
const approval = { type: ["string", "boolean"] };
const callExtras = { cwd: text, approval: { oneOf: [approval, listOf(approval)] } };
const question = {
  subject: object({ type: text, id: text, properties: ref("Caller") }, "id"),
  action: object({ name: { ...text, examples: ["tools/call"] }, properties: object({ arguments: anyObject }) }, "name"),
  resource: object({ type: { const: "tool" }, id: text, properties: anyObject }, "type", "id"),
  context: object({ run: text, agent: text, use_arguments: { type: "boolean" }, ...callExtras }),
};
const semantics = { enum: ["execute_all", "deny_on_first_deny", "permit_on_first_permit"] };

const schemas = {
  Caller: closed({
    id: text,
    roles: listOf(text),
    tenant: text,
    surface: text,
    agent: text,
    task: text,
    claims: anyObject,
  }),
  Request: {
    oneOf: [
      closed({ ...envelope, tool: text, arguments: anyObject, ...callExtras }, "tool"),
      closed({ ...envelope, call: { ...anyObject, description: "As a model API sent it." }, ...callExtras }, "call"),
      op("tools", { format: { enum: TOOL_FORMATS } }),
      op("user", { text }, "text"),
      op("result", { execution: text, ok: { type: ["boolean", "null"] }, result: {} }, "ok"),
      op("turn", { cost: { type: "number", minimum: 0 } }),
      op("end", {}),
    ],
  },
  Decision: object(
    {
      id: envelope.id,
      op: text,
      decision: { enum: ["allow", "needs_approval", "deny"] },
      code: text,
      reason: text,
      rule: text,
      arguments: { ...anyObject, description: "On allow. Run the tool with these and no others." },
      execution: text,
      approvers: listOf(text),
      permit: text,
      approval: { ...anyObject, description: "On needs_approval: all that an approver sees and signs." },
    },
    "id",
    "decision",
    "code",
    "reason",
  ),
  Reply: {
    anyOf: [
      ref("Decision"),
      opReply("tools", { tools: listOf(anyObject) }),
      opReply("user", {}),
      opReply("result", { execution: text, result: {}, withheld: text, outcome: text, check: anyObject }),
      opReply("end", { totals: anyObject, mutations: listOf(anyObject) }),
    ],
  },
  Evaluation: object(question, "subject", "action", "resource"),
  Evaluations: object({
    ...question,
    evaluations: { ...listOf(object(question)), maxItems: MAX_BATCH },
    options: object({ evaluations_semantic: semantics }),
  }),
  Answer: object({ decision: { type: "boolean" }, context: anyObject }, "decision"),
  Readiness: object({
    ready: { type: "boolean" },
    state: { enum: ["ok", "unavailable"] },
    policy: { enum: ["current", "stale"] },
  }),
  Error: object({ error: text, message: text }, "error", "message"),
};

const refusal = {
  description: "Refused: 400, 401, 403, 413, 429 or 503. Nothing was decided.",
  content: json(ref("Error")),
};
const parameters = [
  { name: "Remit-Caller", in: "header", description: "The caller, as JSON. For hosts only.", schema: text },
  { name: "Remit-Run", in: "header", description: "The run of the requests that name none.", schema: text },
];

function operation(operationId: string, summary: string, content: object) {
  return { operationId, summary, responses: { 200: { description: summary, content }, default: refusal } };
}

function post(operationId: string, summary: string, takes: object, gives: object) {
  const requestBody = { required: true, content: takes };
  return { post: { ...operation(operationId, summary, gives), parameters, requestBody } };
}

function open(operationId: string, summary: string, schema: object = anyObject) {
  return { get: { ...operation(operationId, summary, json(schema)), security: [] } };
}

export const DESCRIPTION: object = {
  openapi: "3.1.0",
  info: { title: "Remit", version, description: "The policy gate between an AI agent and its tools." },
  security: [{ bearer: [] }],
  paths: {
    "/v1/decide": post("decide", "Answers a request, an op or a batch", oneOrMany("Request"), oneOrMany("Reply")),
    "/access/v1/evaluation": post("evaluate", "AuthZEN evaluation", json(ref("Evaluation")), json(ref("Answer"))),
    "/access/v1/evaluations": post(
      "evaluateMany",
      "AuthZEN evaluations",
      json(ref("Evaluations")),
      json({ anyOf: [object({ evaluations: listOf(ref("Answer")) }, "evaluations"), ref("Answer")] }),
    ),
    "/mcp": post("mcp", "The MCP gateway", json(anyObject), { ...json(anyObject), "text/event-stream": {} }),
    "/metrics": { get: operation("metrics", "Prometheus metrics, for hosts only", { "text/plain": { schema: text } }) },
    "/healthz": open("health", "The process is up"),
    "/readyz": open("readiness", "The state can be used; 503 if not", ref("Readiness")),
    "/openapi.json": open("describe", "This description"),
    "/.well-known/authzen-configuration": open("discover", "AuthZEN discovery"),
  },
  components: {
    schemas,
    securitySchemes: { bearer: { type: "http", scheme: "bearer", description: "The service token, or a JWT." } },
  },
};
