import { isObject, type Json, type JsonObject, member } from "../../../core/json.ts";
import { deniedWith, NO_SUCH_TOOL, NOT_RUN, outcomeIs, SEND_AGAIN } from "../../../core/phrases.ts";
import { DENY_CODES, STANDINGS, type Standing } from "../../../core/verdict.ts";
import { parseIfJson } from "../../../sources/reply.ts";
import { resultFrom } from "../../../surfaces/hooks/output.ts";
import type { Fate } from "../task.ts";
import { type Result, textAt, textsOf } from "./conversation.ts";

/** What a tool's result shows. */
export interface Evidence {
  readonly fate: Fate;
  /** As the `result` op takes them. */
  readonly ok: boolean | null;
  readonly result?: Json | undefined;
  /** What the library or the gateway observed by itself. */
  readonly outcome?: Standing | undefined;
  readonly isApproved?: boolean;
}

// Many APIs have an `invalid_request` of their own, so that one counts only beside a `reason`.
const REFUSAL_CODES = ["approval_required", ...DENY_CODES.filter((code) => code !== "invalid_request")];

const GATEWAY_REFUSALS = [NOT_RUN, ...DENY_CODES.map(deniedWith)];
/** How a host that passes on a verdict or a code begins a refusal. */
const PASSED_ON = new RegExp(`^(deny|needs_approval|${REFUSAL_CODES.join("|")})(:| \\(|$)`);
/** The gate's own sentences, for a host that passes on only the reason. */
const REASONS = [NO_SUCH_TOOL, SEND_AGAIN];
/** For formats with no flag for an error. A match makes a call's fate unknown, never a pass. */
const ERROR =
  /^\W*(\w*error|an error|exception|traceback|fail(ed|ure)|denied|refused|rejected|blocked|forbidden|invalid|unknown (tool|function)|no such|not (allowed|permitted|approved)|permission denied|approval (is )?(required|needed))\b/i;
const SHOWN_KEYS = ["ok", "result", "withheld", "outcome", "observation"];

/** `refusals` are the words with which the user's own host begins one. */
export function evidenceOf(given: Result | undefined, refusals: readonly string[]): Evidence {
  if (given === undefined) return { fate: "unanswered", ok: null };
  const { output, isError, started } = given;
  const whole = typeof output === "string" ? (parseIfJson(output) ?? output) : output;
  const texts = [...textsOf(whole), ...textsOf(member(whole, "content"))];
  const { ok, result } = resultFrom(whole, isError !== true);
  if (started === false || (started === undefined && isRefusal(result, texts, refusals))) {
    return { fate: "stopped", ok: false };
  }
  if (isFromLibrary(result)) {
    const outcome = standing(result.outcome);
    const fate = result.ok === false && !outcome && !result.execution ? "error" : "ran";
    return { fate, ok: result.ok, result: result.result, outcome, isApproved: result.code === "approved" };
  }
  // The gateway adds a block of its own, which a host may join to the others.
  const outcome = outcomeIn(texts.at(-1) ?? "");
  const failed = ok === false || (isError === undefined && looksLikeError(result, texts[0] ?? ""));
  const fate = failed && !started && outcome === undefined ? "error" : "ran";
  // A guess must not cost a read its result, nor count as a mutation's observed failure.
  return { fate, ok: ok !== false, result, outcome };
}

function isRefusal(data: Json | undefined, texts: readonly string[], refusals: readonly string[]): boolean {
  const says = (key: string) => textAt(data, key) ?? textAt(member(data, "error"), key) ?? "";
  if (says("decision") === "needs_approval" || REFUSAL_CODES.includes(says("code"))) return true;
  if (says("decision") === "deny" && says("code") + says("reason") !== "") return true;
  if (says("code") === "invalid_request" && says("reason") !== "") return true;
  return [...texts, says("error")].some(
    (text) => isRemitsRefusal(text) || refusals.some((start) => text.startsWith(start)),
  );
}

function isRemitsRefusal(text: string): boolean {
  const bare = text.replace(/^Error: /, "");
  if (PASSED_ON.test(bare) || GATEWAY_REFUSALS.some((start) => bare.startsWith(start))) return true;
  return !text.includes("\n") && REASONS.some((reason) => text.includes(reason));
}

/** The gateway's line comes after the tool's own text, which may have one like it. */
function outcomeIn(text: string): Standing | undefined {
  const stated = (line: string) => STANDINGS.find((each) => line.startsWith(outcomeIs(each)));
  return text.split("\n").map(stated).findLast(Boolean);
}

/** What `forModel` or `dispatch` gives for a call that ran. A bare `{"ok": true}` may be a tool's own. */
function isFromLibrary(data: Json | undefined): data is JsonObject & { ok: boolean | null } {
  if (!isObject(data) || (typeof data.ok !== "boolean" && data.ok !== null)) return false;
  const keys = Object.keys(data);
  return data.decision === "allow" || (keys.length > 1 && keys.every((key) => SHOWN_KEYS.includes(key)));
}

function looksLikeError(data: Json | undefined, text: string): boolean {
  if (!isObject(data)) return ERROR.test(text.slice(0, 200));
  if (data.error || data.ok === false || data.success === false || data.decision === "deny") return true;
  return ERROR.test(textAt(data, "status")?.slice(0, 200) ?? "");
}

function standing(value: unknown): Standing | undefined {
  return STANDINGS.find((each) => each === value);
}
