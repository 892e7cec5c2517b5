import type { Statement } from "../core/approval/action.ts";
import { isObject, type Json, member } from "../core/json.ts";

const TEXTS = ["id", "expires", "why", "tool", "policy"];
const OPTIONAL_TEXTS = ["run", "cwd", "sealed"];

/** The pending action in a decision, or the action by itself. Undefined if there is none that could be signed. */
export function statementIn(value: Json): Statement | undefined {
  const action = member(value, "approval") ?? value;
  if (!isObject(action) || !isObject(action.arguments) || !isObject(action.caller)) return undefined;
  const isText = (key: string) => typeof action[key] === "string";
  const isWhole = TEXTS.every(isText) && OPTIONAL_TEXTS.every((key) => action[key] === undefined || isText(key));
  return isWhole ? (action as Statement) : undefined;
}
