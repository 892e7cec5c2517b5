import type { JsonObject } from "../../core/json.ts";
import { UserError } from "../../core/user-error.ts";
import type { Dispatched } from "./types.ts";

/** What to send back as the tool's result. It leaves out pinned arguments, the permit and the pending action. */
export function forModel(dispatched: Dispatched): JsonObject {
  if (dispatched instanceof Promise) throw new UserError("forModel got a promise. Await the dispatcher first.");
  if (dispatched.decision !== "allow") return { ok: false, code: dispatched.code, reason: dispatched.reason };
  const { ok, result, withheld, outcome, observation } = dispatched;
  return Object.fromEntries(
    Object.entries({ ok, result, withheld, outcome, observation }).filter(([, value]) => value !== undefined),
  );
}
