import type { Json, JsonObject } from "./json.ts";

export type RequestId = string | number;

/** Who the agent acts for, as the host states it. */
export type Caller = {
  readonly id?: string | undefined;
  readonly roles?: readonly string[] | undefined;
  readonly tenant?: string | undefined;
  readonly surface?: string | undefined;
  readonly agent?: string | undefined;
  readonly task?: string | undefined;
  readonly claims?: JsonObject | undefined;
};

export const TOOL_FORMATS = ["mcp", "openai", "openai-responses", "anthropic", "gemini"] as const;
export type ToolFormat = (typeof TOOL_FORMATS)[number];

export interface Envelope {
  readonly id: RequestId | null;
  readonly caller: Caller;
  readonly run: string | undefined;
}

export interface CallRequest extends Envelope {
  readonly op: "call";
  readonly tool: string;
  readonly arguments: JsonObject;
  readonly cwd: string | undefined;
  /** The host says that its own prompt confirmed the call. */
  readonly confirmed: boolean;
  readonly tokens: readonly string[];
  /** Why the tool is absent for now, whatever the policy says. Only the gateway sets it, when a source has drifted. */
  readonly absent?: string | undefined;
}

export interface ToolsRequest extends Envelope {
  readonly op: "tools";
  readonly format: ToolFormat;
}

export interface UserRequest extends Envelope {
  readonly op: "user";
  readonly text: string;
}

export interface ResultRequest extends Envelope {
  readonly op: "result";
  readonly execution: string | undefined;
  /** Null when the host cannot tell, such as after a lost connection. */
  readonly ok: boolean | null;
  readonly result: Json | undefined;
  /** Set by an executor whose outcome read may settle several mutations: the one that the reply is to speak of. */
  readonly verifies?: string | undefined;
}

export interface TurnRequest extends Envelope {
  readonly op: "turn";
  readonly cost: number;
}

export interface EndRequest extends Envelope {
  readonly op: "end";
}

/** A line that could not be read. It is answered and logged like any other. */
export interface InvalidRequest extends Envelope {
  readonly op: "invalid";
  /** The op that the line named, if it is a known one. */
  readonly named: string | undefined;
  readonly problem: string;
}

/** A request after the wire has checked it. Its values are plain JSON that nobody else holds. */
export type Request =
  CallRequest | ToolsRequest | UserRequest | ResultRequest | TurnRequest | EndRequest | InvalidRequest;

const MOST_KEYS = 4096;
const LONGEST_KEPT = 128;
/** By id. A store finds a string that it has met before much sooner than a new one that is spelt the same. */
const recentKeys = new Map<string, { readonly tenant: string; readonly key: string }>();

/** A caller is known by tenant and id. The lengths keep one caller's key from ever spelling another's. */
export function callerKey({ tenant = "", id = "" }: Caller): string {
  const recent = recentKeys.get(id);
  if (recent?.tenant === tenant) return recent.key;
  const key = [tenant.length, ":", tenant, id.length, ":", id].join("");
  if (recentKeys.size >= MOST_KEYS) recentKeys.clear();
  if (key.length <= LONGEST_KEPT) recentKeys.set(id, { tenant, key });
  return key;
}

/** The caller as logs and approvers see it. Claims may be private. */
export function withoutClaims(caller: Caller): Caller {
  if (caller.claims === undefined) return caller;
  const { claims: _, ...rest } = caller;
  return rest;
}
