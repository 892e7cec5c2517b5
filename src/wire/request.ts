import { isObject, type Json, type JsonObject } from "../core/json.ts";
import {
  type Caller,
  type CallRequest,
  type Envelope,
  type InvalidRequest,
  type Request,
  TOOL_FORMATS,
} from "../core/request.ts";
import { messageOf } from "../core/text.ts";
import { NOBODY, type Own, readCaller } from "./caller.ts";
import { copyJson } from "./copy.ts";
import { isId, readId, readName, readObject, readText, unknownKey, wrongField } from "./fields.ts";
import { readJson } from "./json.ts";
import { MAX_TOKENS, Unreadable } from "./limits.ts";
import type { Line } from "./lines.ts";
import { readProviderCall } from "./providers.ts";

const ENVELOPE = ["id", "caller", "run"];
const CALL_FIELDS = new Set([...ENVELOPE, "tool", "arguments", "call", "cwd", "approval"]);
const OP_FIELDS = {
  tools: new Set([...ENVELOPE, "op", "format"]),
  user: new Set([...ENVELOPE, "op", "text"]),
  result: new Set([...ENVELOPE, "op", "execution", "ok", "result"]),
  turn: new Set([...ENVELOPE, "op", "cost"]),
  end: new Set([...ENVELOPE, "op"]),
};
type Op = keyof typeof OP_FIELDS;

const MAX_CWD_LENGTH = 4096;
const NO_APPROVAL = { confirmed: false, tokens: [] } as const;
const asItIs: Own = (value) => value as Json;

/** Reads one line of the wire. With a `fixedCaller`, a line that names a caller is refused. Never throws. */
export function requestFromLine(line: string | Line, fixedCaller?: Caller): Request {
  const value = line instanceof Unreadable ? line : readJson(line);
  if (value instanceof Unreadable) return invalidRequest(value.problem, value.id, fixedCaller);
  return readRequest(value, fixedCaller, asItIs);
}

/** Reads a request that a program built, into a copy that the program cannot reach. Never throws. */
export function requestFromValue(value: unknown, fixedCaller?: Caller): Request {
  return readRequest(value, fixedCaller, copyJson);
}

export function invalidRequest(problem: string, id?: unknown, caller = NOBODY, named?: string): InvalidRequest {
  return {
    op: "invalid",
    id: isId(id) ? id : null,
    caller,
    run: undefined,
    named,
    problem: `Invalid request. ${problem}`,
  };
}

function readRequest(value: unknown, fixedCaller: Caller | undefined, own: Own): Request {
  if (!isObject(value)) return invalidRequest("It must be a JSON object.", null, fixedCaller);
  let caller = fixedCaller;
  let run: string | undefined;
  let op: Op | undefined;
  let id: unknown;
  try {
    id = value.id;
    op = readOp(value.op);
    if (caller === undefined) caller = readCaller(value.caller, own);
    else if (value.caller !== undefined) throw new Unreadable('The caller is fixed here. Leave out "caller".');
    run = readName(value.run, "run");
    const fields = op === undefined ? CALL_FIELDS : OP_FIELDS[op];
    for (const key in value) {
      if ((op === undefined && isUsualInCall(key)) || fields.has(key) || value[key] === undefined) continue;
      throw unknownKey(key, op ? `the op "${op}"` : "a request", fields);
    }
    const envelope = { id: readId(id), caller, run };
    return op === undefined ? readCall(value, envelope, own) : readOpRequest(op, value, envelope, own);
  } catch (error) {
    const unreadable = error instanceof Unreadable ? error : new Unreadable(messageOf(error));
    return { ...invalidRequest(unreadable.problem, id ?? unreadable.id, caller, op), run };
  }
}

/** Comparing takes a fraction of the time that a set does. */
function isUsualInCall(key: string): boolean {
  return key === "id" || key === "tool" || key === "arguments" || key === "caller" || key === "run";
}

function readOp(op: unknown): Op | undefined {
  if (op === undefined || (typeof op === "string" && Object.hasOwn(OP_FIELDS, op))) return op as Op | undefined;
  throw wrongField("op", `one of ${Object.keys(OP_FIELDS).join(", ")}`);
}

function readCall(value: JsonObject, { id, caller, run }: Envelope, own: Own): CallRequest {
  const cwd = readName(value.cwd, "cwd", MAX_CWD_LENGTH);
  const { confirmed, tokens } = readApproval(value.approval);
  if (value.call === undefined) {
    const tool = readText(value.tool, "tool");
    const args = readObject(own(value.arguments ?? {}), "arguments");
    return { op: "call", id, caller, run, tool, arguments: args, cwd, confirmed, tokens };
  }
  if (value.tool !== undefined || value.arguments !== undefined) {
    throw new Unreadable('Send either "call", or "tool" and "arguments", not both.');
  }
  const call = readProviderCall(readObject(own(value.call), "call"));
  return {
    op: "call",
    id: id ?? readId(call.id),
    caller,
    run,
    tool: call.tool,
    arguments: call.arguments,
    cwd,
    confirmed,
    tokens,
  };
}

function readApproval(value: unknown): Pick<CallRequest, "confirmed" | "tokens"> {
  if (value === undefined || value === null) return NO_APPROVAL;
  const given: unknown[] = Array.isArray(value) ? [...value] : [value];
  if (given.length > MAX_TOKENS || !given.every((item) => typeof item === "string" || typeof item === "boolean")) {
    throw wrongField("approval", `a token, true or false, or a list of at most ${MAX_TOKENS} of these`);
  }
  return {
    confirmed: given.includes(true) && !given.includes(false),
    tokens: given.filter((item) => typeof item === "string"),
  };
}

function readOpRequest(op: Op, value: JsonObject, envelope: Envelope, own: Own): Request {
  switch (op) {
    case "tools": {
      const format = TOOL_FORMATS.find((known) => known === (value.format ?? "mcp"));
      if (format === undefined) throw wrongField("format", `one of ${TOOL_FORMATS.join(", ")}`);
      return { op, ...envelope, format };
    }
    case "user":
      return { op, ...envelope, text: readText(value.text, "text") };
    case "result": {
      const { ok, result } = value;
      if (typeof ok !== "boolean" && ok !== null) throw wrongField("ok", "true, false, or null if nobody can tell");
      const execution = readName(value.execution, "execution");
      return { op, ...envelope, execution, ok, result: result === undefined ? undefined : own(result) };
    }
    case "turn": {
      const cost = value.cost ?? 0;
      if (typeof cost !== "number" || !Number.isFinite(cost) || cost < 0)
        throw wrongField("cost", "a number, 0 or more");
      return { op, ...envelope, cost };
    }
    case "end":
      return { op, ...envelope };
  }
}
